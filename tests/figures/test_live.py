"""The live-figure mechanism, without a browser."""

import ast
import copy
import gc
import io
import json
import re
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import matplotlib
import numpy as np
import pytest
from matplotlib.text import Text
from PIL import Image

import lrkit
from lrkit import jupyter_server
from lrkit.figures import LiveFigure, Slider, projector
from lrkit.figures.components.artists import add_empty_line
from lrkit.figures.live import outputs
from lrkit.figures.live.style import format_number
from lrkit.figures.live.view import View
from lrkit.jupyter_server import WIDGET_MIME_TYPE, make_page_config_hook, remove_widget_references


def make_figure(text="slope {slope}, gain {gain}"):
    """Return a figure with a pointer handler, whose update function fails at slope = -2."""
    live = LiveFigure(
        "A ramp.",
        slope=Slider.make_linear("slope", -2.0, 2, step=1, value=1).add_play_button(),
        gain=Slider.make_choice("gain", {"high": 2, "low": 1}, value=1),
    )
    ax = live.panel(xlim=(0.01, 100), xscale="log", ylim=(-2, 2), title=text)
    line = add_empty_line(ax)

    @live.moves(line)
    def update_line(slope, gain):
        line.set_data([0.01, 100], [0, gain / (slope + 2)])
        return text.format(slope=slope, gain=gain)

    @live.handle_pointer(ax)
    def drag_line(event):
        return {"slope": event.y, "gain": event.x}

    return live


def make_three_panel_figure():
    live = LiveFigure("Three panels.", "AB;AC", height=4)
    for name in "ABC":
        ax = live.panel(name, title="A title that is much too long for a panel on a phone")
        ax.plot([0, 1], label=f"a long legend label for {name}")
    ax.text(0.5, 0.5, "annotation", size=6)
    live.add_legend()
    return live


def record_frames(view):
    frames = []
    view.frame_widget.observe(lambda change: frames.append(change.new), "frame")
    return frames


def read_image_size(content):
    return Image.open(io.BytesIO(content)).size


def test_slider_change_sends_one_frame_and_reset_restores_the_initial_frame():
    view = View(make_figure())
    initial_image, frames = view.frame_widget.frame["image"], record_frames(view)
    view.controls["slope"].widget.value = 2
    view.controls["gain"].widget.value = 2
    view.reset_button.click()
    view.handle_request({"type": "refine", "pixel_ratio": 1})
    assert [frame["is_draft"] for frame in frames] == [True, True, True, False]
    assert len({frame["image"] for frame in frames}) == 4 and frames[3]["image"] == initial_image
    assert frames[1]["readout"] == "slope 2.0, gain 2"
    assert view.values == {"slope": 1, "gain": 1}


def test_update_error_is_displayed_until_the_next_valid_frame():
    view = View(make_figure())
    view.controls["slope"].widget.value = -2
    assert "ZeroDivisionError in update_line" in view.frame_widget.frame["error"]
    view.controls["slope"].widget.value = 0
    assert view.frame_widget.frame["error"] == ""


def test_pointer_request_is_converted_to_data_coordinates_and_sends_one_frame():
    live, events = make_figure(), []
    view = View(live)
    frames = record_frames(view)
    request = {"type": "pointer", "panel": 0, "kind": "press", "x": 0.75, "y": 0.3, "id": 7}
    view.handle_request(request)
    assert view.values == {"slope": -1, "gain": 2}
    assert [frame["request_id"] for frame in frames] == [7]

    live.handle_pointer(live.panels["A"])(events.append)
    view.handle_request(request)
    assert (events[0].x, events[0].y) == pytest.approx((10, -0.8))
    assert (events[0].kind, events[0].values) == ("press", {"slope": -1, "gain": 2})


def test_pointer_drag_updates_the_widgets_only_on_release():
    view = View(make_figure())
    request = {"type": "pointer", "panel": 0, "x": 0.75, "y": 0.3}
    for kind, expected in [("press", 1), ("move", 1), ("release", -1)]:
        view.handle_request(request | {"kind": kind})
        assert view.frame_widget.frame["slider_indexes"] == [1, 1]
        assert (view.values["slope"], view.controls["slope"].widget.value) == (-1, expected)


def test_slider_drag_renders_each_stop_without_moving_the_widget():
    view = View(make_figure())
    frames, widget = record_frames(view), view.controls["slope"].widget
    view.handle_request({"type": "slide", "slider": "slope", "kind": "move", "index": 1})
    assert frames[-1]["readout"] == "slope -1.0, gain 1" and widget.value == 1

    widget.index = 1  # ipywidgets sends the index on release
    view.handle_request({"type": "slide", "slider": "slope", "kind": "release"})
    widget.index = 2
    assert frames[-1]["readout"] == "slope 0.0, gain 1"


def test_failing_pointer_handler_still_acknowledges_the_request():
    live = make_figure()
    live.handle_pointer(live.panels["A"])(lambda event: {"eta": 1})
    view = View(live)
    view.handle_request({"type": "pointer", "panel": 0, "kind": "move", "x": 0, "y": 0, "id": 3})
    assert view.frame_widget.frame["request_id"] == 3
    assert "no slider 'eta'" in view.frame_widget.frame["error"]


@pytest.mark.parametrize(("y", "expected"), [(0.4, 0), (np.inf, 2), (np.nan, 1)])
def test_pointer_values_snap_to_the_nearest_stop(y, expected):
    assert make_figure().send_pointer_event("A", "move", 1, y)["slope"] == expected


def test_reset_calls_the_reset_handlers():
    live, strokes = make_figure(), [1, 2]
    live.handle_reset(strokes.clear)
    View(live).reset_button.click()
    assert strokes == []


def test_playback_sends_one_frame_per_stop_and_stops_at_the_end():
    live = make_figure()
    live.sliders["slope"] = Slider.make_linear("slope", 0, 2, step=1, value=2).add_play_button()
    view = View(live)
    frames, button = record_frames(view), view.controls["slope"].play_button
    button.click()
    assert button.description == "Pause"
    for request_id in range(3):
        view.handle_request({"type": "play", "id": request_id})
    assert [frame["readout"][:7] for frame in frames] == [f"slope {i}" for i in (0, 1, 2, 2)]
    assert [frame["play_interval"] for frame in frames] == [0.5, 0.5, None, None]
    assert button.description == "Play"


def test_interpolated_playback_renders_between_stops_and_pauses_on_one():
    live, values = LiveFigure("A value."), []
    live.sliders["x"] = Slider("x", (0, 1, 3), 0).add_play_button(interpolate=True)
    live.moves()(lambda x: values.append(x))
    view = View(live)
    button = view.controls["x"].play_button
    button.click()
    assert view.frame_widget.frame["play_interval"] == pytest.approx(0.02)
    for _ in range(30):
        view.handle_request({"type": "play"})
    assert values[-31:] == pytest.approx([*np.arange(25) / 25, *(1 + 2 * np.arange(6) / 25)])
    button.click()
    assert values[-1] == 1

    button.click()
    for _ in range(26):
        view.handle_request({"type": "play"})
    assert values[-2:] == [3, 3] and button.description == "Play"


def test_reset_ends_a_slider_drag_whose_release_was_lost():
    view = View(make_figure())
    view.handle_request({"type": "slide", "slider": "slope", "kind": "move", "index": 1})
    view.reset_button.click()
    assert view.values["slope"] == 1


def test_closed_view_releases_its_figure():
    live = make_figure()
    reference = weakref.ref(live)
    outputs.close_widget_tree(View(live).box)
    del live
    gc.collect()
    assert reference() is None


def test_rendered_frame_is_not_overwritten_by_the_next():
    live = make_figure()
    image = live.render_frame(slope=0)[0]
    expected = image.tobytes()
    assert live.render_frame(slope=2)[0].tobytes() != expected == image.tobytes()


def test_pause_ignores_a_play_request_that_is_in_flight():
    view = View(make_figure().at(slope=0))
    view.controls["slope"].play_button.click()
    view.controls["slope"].play_button.click()
    view.handle_request({"type": "play"})
    assert view.values["slope"] == 0


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("slope", "0.37", 0.37),
        ("slope", "−1.5", -1.5),
        ("slope", "１．５", 1.5),
        ("slope", "1e-3", 0.001),
        ("gain", "HIGH", 2),
    ],
)
def test_typed_value_is_applied_exactly_until_reset(name, text, expected):
    view = View(make_figure())
    initial_options = view.controls[name].widget.options
    view.handle_request({"type": "input", "slider": name, "text": text})
    assert view.values[name] == expected
    assert f"{name} {expected}" in view.frame_widget.frame["readout"]
    view.reset_button.click()
    assert view.controls[name].widget.options == initial_options and view.values[name] == 1


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("slope", "3", "from -2 to 2"),
        ("slope", "nan", "from -2 to 2"),
        ("slope", "", "needs a number"),
        ("slope", "1,5", "needs a number"),
        ("gain", "medium", "low, high"),
    ],
)
def test_invalid_typed_value_is_rejected_with_a_message(name, text, message):
    view = View(make_figure())
    view.handle_request({"type": "input", "slider": name, "text": text})
    view.handle_request({"type": "refine", "pixel_ratio": 2})
    assert view.values[name] == 1 and message in view.frame_widget.frame["error"]


def test_refined_frame_has_device_resolution_and_the_next_frame_does_not():
    view = View(make_figure())
    view.handle_request({"type": "resize", "width": 700, "max_height": 250})
    view.handle_request({"type": "refine", "pixel_ratio": 2})
    assert read_image_size(view.frame_widget.frame["image"]) == (1400, 500)
    view.controls["slope"].widget.value = 2
    assert read_image_size(view.frame_widget.frame["image"]) == (700, 250)


def test_phone_layout_stacks_panels_and_keeps_text_legible():
    live = make_three_panel_figure()
    live.set_display_size(358, pixel_ratio=2)
    assert live.render_frame()[0].width == 716
    first, second, third = (live.panels[name].bbox for name in "ABC")
    assert first.y0 > second.y1 and second.y0 > third.y1
    texts = [text for text in live.figure.findobj(Text) if text.get_text()]
    assert min(text.get_fontsize() for text in texts) * live.figure.dpi / 72 / 2 >= 11
    for artist in [*live.figure.legends, *(ax.title for ax in live.panels.values())]:
        box = artist.get_window_extent()
        assert box.x0 >= 0 and box.x1 <= 716


def test_resizing_is_reversible():
    live = make_three_panel_figure()
    initial_image = live.render_frame()[0]
    live.set_display_size(358)
    live.render_frame()
    live.set_display_size(880)
    assert live.render_frame()[0] == initial_image


def test_display_size_is_validated():
    with pytest.raises(ValueError, match="width must be at least 240.*not 10"):
        make_figure().set_display_size(10)


def test_projector_applies_to_figures_created_while_it_is_on():
    projector()
    try:
        enlarged = make_figure()
    finally:
        projector(False)
    assert enlarged.render_frame()[0].size == (1232, 462)
    assert make_figure().render_frame()[0].size == (880, 330)


def test_math_text_is_not_parsed():
    assert read_image_size(make_figure(r"<b>$\oops$</b>").render_png())[0] == 880


@pytest.mark.parametrize(
    "parameters",
    [
        {"axes.formatter.use_mathtext": True},
        {"text.usetex": True},
        {"axes.formatter.limits": (0, 0)},
        {"font.family": "serif", "xtick.labelsize": 30},
    ],
    ids=str,
)
def test_rcparams_do_not_change_the_image(parameters):
    def render_image():
        live = make_figure()
        live.panels["A"].set_xscale("log")  # restores matplotlib's math text formatter
        live.panels["A"].set_ylim(-75, 75)
        return live.render_png()

    expected = render_image()
    with matplotlib.rc_context(parameters):
        assert render_image() == expected


def test_rendering_does_not_change_rcparams():
    before = dict.copy(matplotlib.rcParams)
    make_figure().render_png()
    assert dict.copy(matplotlib.rcParams) == before


def test_formatted_numbers_are_python_literals():
    assert ast.literal_eval(format_number(-1.5e-7)) == -1.5e-7
    assert format_number(-0.0001, ".2f") == "0.00"


def test_at_sets_and_validates_initial_values():
    assert View(make_figure().at(slope=2)).values["slope"] == 2
    with pytest.raises(ValueError, match="no slider 'eta'.*slope"):
        make_figure().at(eta=1)
    with pytest.raises(ValueError, match="from -2 to 2"):
        make_figure().at(slope=3)
    with pytest.raises(ValueError, match="Choose one of: 1, 2"):
        make_figure().at(gain=1.5)


def test_log_slider_includes_zero_and_its_initial_value():
    slider = Slider.log("λ", 0.01, 100, value=0.37, zero=True)
    assert slider.values[:2] == (0, 0.01) and slider.values[-1] == 100
    assert 0.37 in slider.values and (np.diff(slider.values) > 0).all()


def test_choice_requires_distinct_numbers():
    with pytest.raises(ValueError, match="distinct numbers"):
        Slider.make_choice("penalty", {"L1": 1, "L2": 1}, value=1)


def test_concurrent_rendering_matches_sequential_rendering():
    live, slopes = make_figure(), [-1, 0, 1, 2] * 10

    def render_pixels(slope):
        return live.render_frame(slope=slope)[0].tobytes()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(render_pixels, slopes)) == list(map(render_pixels, slopes))


@pytest.mark.parametrize(
    "make_metadata", [lambda id: {"cellId": id}, lambda id: {"colab": {"cell_id": id}}]
)
def test_rerunning_a_cell_closes_only_its_previous_widgets(monkeypatch, make_metadata):
    def run_cell(cell_id, request_id):
        parent = {"metadata": make_metadata(cell_id), "header": {"msg_id": request_id}}
        shell = SimpleNamespace(kernel=SimpleNamespace(get_parent=lambda: parent))
        monkeypatch.setattr(outputs, "get_ipython", lambda: shell)
        return View(make_figure())

    old, *current = (run_cell(*ids) for ids in ["a1", "b2", "a3", "a3"])
    assert old.frame_widget.comm is None and old.controls["slope"].widget.comm is None
    assert all(view.frame_widget.comm is not None for view in current)


@pytest.mark.parametrize(("language", "phrase"), [("en", "bring back"), ("zh", "恢复滑块")])
def test_fallback_image_has_a_translated_note(language, phrase):
    lrkit.set_language(language)
    live = make_figure()
    data, metadata = live._repr_mimebundle_()
    note = metadata["image/png"]["alt"].removeprefix("A ramp. ")
    assert phrase in note and data["text/plain"] == "A ramp."
    assert data["image/png"] == live.render_png(note) != live.render_png()


def test_page_config_hook_calls_the_previous_hook_and_modifies_no_input():
    page_config = {"untracked_message_types": ["stream"]}
    hook = make_page_config_hook(lambda handler, config: config | {"hubUser": handler})
    expected = {"untracked_message_types": ["stream", "comm_msg"], "hubUser": "learner"}
    assert hook("learner", page_config) == expected
    assert page_config == {"untracked_message_types": ["stream"]}


def test_kernel_connections_disable_nagles_algorithm():
    options = []

    class Connection:
        websocket_handler = SimpleNamespace(set_nodelay=options.append)

        def connect(self):
            return "connected"

    settings = {"kernel_websocket_connection_class": Connection}
    server = mock.Mock(web_app=SimpleNamespace(settings=settings))
    jupyter_server._load_jupyter_server_extension(server)
    assert settings["kernel_websocket_connection_class"]().connect() == "connected"
    assert options == [True]


def test_save_hook_removes_only_lrkit_widget_references():
    data, metadata = make_figure()._repr_mimebundle_()
    unrelated = [{"data": dict(data), "metadata": {}}, {"output_type": "stream", "text": "1"}]
    cell_outputs = [{"data": data, "metadata": metadata}, *copy.deepcopy(unrelated)]
    assert WIDGET_MIME_TYPE in data
    cells = [{"cell_type": "markdown"}, {"outputs": cell_outputs}]
    remove_widget_references({"type": "notebook", "content": {"cells": cells}}, path="a.ipynb")
    assert set(data) == {"image/png", "text/plain"} and cell_outputs[1:] == unrelated


@pytest.mark.parametrize("model", [{"type": "file", "content": "text"}, {"type": "notebook"}])
def test_save_hook_ignores_models_without_cells(model):
    expected = dict(model)
    remove_widget_references(model)
    assert model == expected


def test_installation_enables_the_server_extension():
    path = Path(sys.prefix, "etc/jupyter/jupyter_server_config.d/lrkit.json")
    extensions = json.loads(path.read_text(encoding="utf-8"))["ServerApp"]["jpserver_extensions"]
    assert extensions == {"lrkit.jupyter_server": True}


def test_documentation_examples_run():
    page = Path(__file__).parents[2] / "docs" / "figures.md"
    namespace = {}
    for source in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
        exec(source, namespace)
    assert namespace["readout"] == "p at x = 1 is 0.881"
