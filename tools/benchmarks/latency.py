"""Key press latency, frame rate and backlog of every live figure, in its chapter in JupyterLab."""

import itertools
import math
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

import nbformat

from lrkit.figures import LiveFigure, Slider
from tools import course, lab
from tools.benchmarks.devtools import Tab, open_tab

PRESS_COUNT = 15
DRAG_SECONDS = 2.0
PLAY_SECONDS = 2.0
MOVES_PER_SWEEP = 30  # at 60 moves/s, a drag crosses its range in half a second
STOPWATCH = Path(__file__).with_name("stopwatch.js").read_text(encoding="utf-8")
# An empty callback follows each figure, so that both are measured under the same load.
SHOW_WITH_BASELINE = f"""
import sys
sys.path.insert(0, {str(course.ROOT)!r})
from tools.benchmarks import peers
peers.add_empty_callbacks()
"""

type Position = tuple[float, float]


@dataclass
class Element:
    """An element of the page, found by a path of CSS selectors and indices."""

    tab: Tab
    path: tuple[tuple[str, int], ...] = ()

    def find_child(self, selector: str, index: int = 0) -> Element:
        return Element(self.tab, (*self.path, (selector, index)))

    def evaluate_member(self, member: str) -> Any:
        """Return the value of the JavaScript expression `element.<member>`."""
        return self.tab.call_function(f"path => findElement(path).{member}", self.path)


@dataclass
class Motion:
    """The frames of one drag or playback, in ms after the last input event."""

    paint_times: list[float]

    @property
    def frame_rate(self) -> float:
        times = self.paint_times
        return 1000 * (len(times) - 1) / (times[-1] - times[0]) if len(times) > 1 else math.nan

    @property
    def backlog_ms(self) -> float:
        return max([0, *self.paint_times])


@dataclass
class FigureResult:
    baseline_ms: float = math.nan
    key_ratios: dict[str, float] = field(default_factory=dict)
    slider_drags: list[Motion] = field(default_factory=list)
    panel_drags: list[Motion] = field(default_factory=list)
    playbacks: list[Motion] = field(default_factory=list)


def list_keys(slider: Slider) -> list[str]:
    """Return `PRESS_COUNT` arrow keys that move toward the farther end, and back if it is near."""
    index, last = slider.values.index(slider.value), len(slider.values) - 1
    out, back = ("ArrowLeft", "ArrowRight") if index > last - index else ("ArrowRight", "ArrowLeft")
    keys = [out] * max(index, last - index) + ([back] * last + [out] * last) * PRESS_COUNT
    return keys[:PRESS_COUNT]


def collect_paint_times(tab: Tab) -> list[float]:
    """Return the times of the frames since the last call, in ms after the last input event."""
    return tab.call_function("collectPaintTimes")


def wait_until_idle(tab: Tab) -> None:
    tab.call_function(lab.WAIT_UNTIL_IDLE, [250, lab.TIMEOUT_MS])


def measure_key_latencies(control: Element, keys: list[str]) -> list[float]:
    """Return the ms from each key press to the reply, for the keys that changed the frame."""
    control.find_child(".noUi-handle").evaluate_member("focus()")
    wait_until_idle(control.tab)
    latencies = []
    for index, key in enumerate(keys):
        time.sleep(index / len(keys) / 60)  # varies the phase against the screen refresh
        control.tab.press_key(key)
        latencies += [delay for delay in collect_paint_times(control.tab) if delay > 0][:1]
    return latencies


def measure_drag(target: Element, start: Position, path: Iterable[Position]) -> Motion:
    """Press at `start` and follow `path`. Positions are fractions of `target`'s size."""
    box = target.evaluate_member("getBoundingClientRect().toJSON()")

    def send_mouse_event(kind: str, position: Position) -> None:
        x, y = box["x"] + position[0] * box["width"], box["y"] + position[1] * box["height"]
        target.tab.send_mouse_event(kind, x, y)

    send_mouse_event("mousePressed", start)
    collect_paint_times(target.tab)
    deadline = time.perf_counter() + DRAG_SECONDS
    for position in path:
        send_mouse_event("mouseMoved", position)  # returns at the next screen refresh
        if time.perf_counter() > deadline:
            break
    motion = Motion(collect_paint_times(target.tab))
    send_mouse_event("mouseReleased", position)
    return motion


def trace_ellipse() -> Iterator[Position]:
    for angle in itertools.count(step=math.pi / MOVES_PER_SWEEP):
        yield 0.5 + 0.4 * math.sin(angle), 0.5 + 0.3 * math.cos(angle)


def measure_slider_drag(control: Element, slider: Slider) -> Motion:
    """Drag from end to end and back, so that every move reaches another stop."""
    last = len(slider.values) - 1
    move_count = min(last, MOVES_PER_SWEEP)
    sweep = [*range(move_count), *range(move_count, 0, -1)]
    path = itertools.cycle((index / move_count, 0.5) for index in sweep)
    start = slider.values.index(slider.value) / last, 0.5
    return measure_drag(control.find_child(".noUi-base"), start, path)


def measure_playback(control: Element) -> Motion:
    """Play from the first stop, for at most `PLAY_SECONDS`."""
    measure_key_latencies(control, ["Home"])
    button = control.find_child("button")
    button.evaluate_member("click()")
    time.sleep(PLAY_SECONDS)
    if "Pause" in button.evaluate_member("textContent"):
        button.evaluate_member("click()")
    return Motion(collect_paint_times(control.tab))


def measure_figure(live: LiveFigure, figure: Element, baseline: Element) -> FigureResult:
    def reset_figure() -> None:
        figure.find_child(".lrkit-controls > button").evaluate_member("click()")
        for _ in range(2):  # cells change their height when they come into view
            figure.evaluate_member("scrollIntoView({block: 'center'})")
            wait_until_idle(figure.tab)

    reset_figure()
    result = FigureResult()
    baseline_times, latencies = [], {}
    for index, slider in enumerate(live.sliders.values()):
        control = figure.find_child(".lrkit-controls > .widget-hbox", index)
        latencies[slider.label] = median(measure_key_latencies(control, list_keys(slider)))
        baseline_times += measure_key_latencies(baseline, ["ArrowRight"] * PRESS_COUNT)
        reset_figure()
        result.slider_drags.append(measure_slider_drag(control, slider))
        reset_figure()
        if slider.has_play_button:
            result.playbacks.append(measure_playback(control))
            reset_figure()
    for index in range(len(live.pointer_handlers)):
        region = figure.find_child(".lrkit-region", index)
        result.panel_drags.append(measure_drag(region, (0.5, 0.8), trace_ellipse()))
        reset_figure()
    result.baseline_ms = median(baseline_times or [math.nan])
    result.key_ratios = {label: ms / result.baseline_ms for label, ms in latencies.items()}
    return result


def measure_chapter(server: lab.Server, path: Path) -> Iterator[tuple[str, FigureResult]]:
    """Run the whole chapter, and yield the name and the result of each figure with controls."""
    shown = course.collect_figures(path)
    chapter = course.read_notebook(path)
    chapter.cells.insert(0, nbformat.v4.new_code_cell(SHOW_WITH_BASELINE))
    nbformat.write(chapter, server.directory / path.name)
    with open_tab(server.make_notebook_url(path.name), 1366, 900) as tab:
        tab.wait_until(lab.IS_READY)
        tab.call_function(lab.TRACK_KERNEL)
        tab.call_function("() => jupyterapp.commands.execute('notebook:run-all-cells')")
        tab.wait_until(f"() => document.querySelectorAll('.baseline').length === {len(shown)}")
        wait_until_idle(tab)
        tab.call_function(STOPWATCH)
        for index, each in enumerate(shown):
            if each.live.sliders or each.live.pointer_handlers:
                figure = Element(tab).find_child(".lrkit-figure", index)
                baseline = Element(tab).find_child(".baseline", index)
                yield each.name, measure_figure(each.live, figure, baseline)
        tab.call_function(lab.SHUT_DOWN_KERNEL)


def format_row(name: str, result: FigureResult) -> str:
    cells = [name, f"{result.baseline_ms:.0f}"]
    cells.append(", ".join(f"{label} {ratio:.1f}×" for label, ratio in result.key_ratios.items()))
    for motions in (result.slider_drags, result.panel_drags):
        cells.append(", ".join(f"{m.frame_rate:.0f} ({m.backlog_ms:.0f})" for m in motions))
    cells.append(", ".join(f"{motion.frame_rate:.0f}" for motion in result.playbacks))
    return f"| {' | '.join(cells)} |"


def print_summary(results: list[FigureResult]) -> None:
    slider_drags = [motion for result in results for motion in result.slider_drags]
    panel_drags = [motion for result in results for motion in result.panel_drags]
    samples = {
        "Empty callback, ms": [result.baseline_ms for result in results],
        "Key press to image, against that": [x for r in results for x in r.key_ratios.values()],
        "Slider drag, frames/s": [motion.frame_rate for motion in slider_drags],
        "Panel drag, frames/s": [motion.frame_rate for motion in panel_drags],
        "Play, frames/s": [motion.frame_rate for r in results for motion in r.playbacks],
        "Last move to its frame, ms": [motion.backlog_ms for motion in slider_drags + panel_drags],
    }
    print("\n| Measurement | Count | Median | Range |\n|---|--:|--:|--:|")
    for name, values in samples.items():
        if values:
            value_range = f"{min(values):.3g}–{max(values):.3g}"
            print(f"| {name} | {len(values)} | {median(values):.3g} | {value_range} |")


def main(*numbers: str) -> None:
    """Measure the English chapters whose file names start with `numbers`, or else all."""
    chapters = [path for path in course.list_chapters() if path.name.startswith(numbers or "")]
    print("Drags and Play: frames/s (ms from the last move to the last frame).\n")
    print(
        "| Figure | Empty callback, ms | Key press to image, against that | Slider drags "
        "| Panel drag | Play |\n|---|--:|---|---|--:|--:|"
    )
    results = []
    with lab.start_server(course.NOTEBOOKS, {}) as server:
        for path in chapters:
            for name, result in measure_chapter(server, path):
                print(format_row(name, result), flush=True)
                results.append(result)
    print_summary(results)


if __name__ == "__main__":
    main(*sys.argv[1:])
