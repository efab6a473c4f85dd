"""Kernel CPU time for a frame of each live figure, against `interact` with pyplot."""

import itertools
from collections.abc import Callable
from functools import partial
from statistics import median
from time import process_time
from timeit import timeit

import matplotlib
import matplotlib.pyplot as plt
from IPython.core.pylabtools import print_figure

from lrkit.figures import LiveFigure
from lrkit.figures.live.view import View
from tools import course
from tools.benchmarks import peers

type Values = dict[str, float]
SAMPLE_COUNT = 7


def render_with_lrkit(view: View, values: Values) -> None:
    for name, value in values.items():
        view.controls[name].widget.value = value


def render_with_pyplot(live: LiveFigure, values: Values) -> None:
    figure = peers.replot_figure(live, **values)
    print_figure(figure, bbox_inches="tight")  # what plt.show() does in a notebook
    plt.close(figure)


def measure_median_seconds(render: Callable[[Values], None], settings: list[Values]) -> float:
    """Return the median CPU time of `render`. The first setting is an untimed warm-up."""
    render(settings[0])
    return median(timeit(partial(render, s), timer=process_time, number=1) for s in settings[1:])


def sample_slider(live: LiveFigure, name: str) -> list[Values]:
    """Return settings spread over one slider's range, with the others at their initial values."""
    stops = live.sliders[name].values
    return [live.values | {name: value} for value in stops[:: max(1, len(stops) // SAMPLE_COUNT)]]


def sample_corners(live: LiveFigure, name: str) -> list[list[Values]]:
    """Return, for each corner of the sliders' ranges, settings that step `name` away from it.

    The settings are distinct where the stops allow it, so that a cache does not answer.
    """
    ends = [(s.values[:4], s.values[:-5:-1]) for s in live.sliders.values()]
    samples = []
    for corner in itertools.product(*ends):
        stops_by_name = dict(zip(live.sliders, corner, strict=True))
        end_values = {other: stops[0] for other, stops in stops_by_name.items()}
        samples.append([end_values | {name: value} for value in stops_by_name[name]])
    return samples


def main() -> None:
    matplotlib.use("agg")
    print("| Figure | Slider | lrkit, ms | At the slowest corner | `interact`, ms | Faster |")
    print("|---|---|--:|--:|--:|--:|")
    for path in course.list_chapters():
        for shown in course.collect_figures(path):
            live = shown.live
            measure_lrkit = partial(measure_median_seconds, partial(render_with_lrkit, View(live)))
            for name, slider in live.sliders.items():
                settings = sample_slider(live, name)
                seconds = measure_lrkit(settings)
                peer_seconds = measure_median_seconds(partial(render_with_pyplot, live), settings)
                corner_seconds = max(map(measure_lrkit, sample_corners(live, name)))
                print(
                    f"| {shown.name} | {slider.label} | {seconds * 1e3:.1f} "
                    f"| {corner_seconds * 1e3:.1f} | {peer_seconds * 1e3:.0f} "
                    f"| {peer_seconds / seconds:.0f}× |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
