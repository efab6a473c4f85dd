"""Live figures in real JupyterLab. The tests share one server."""

import nbformat
import pytest
from playwright.sync_api import expect

from tools import course, lab

TIMEOUT = {"timeout": 30_000}
FIGURE_SOURCE = """
from lrkit.figures import LiveFigure, Slider

live = LiveFigure(
    "A point.",
    "AB",
    x=Slider.make_linear("x", -5.0, 5, step=0.5, value=1),
    steps=Slider.make_linear("steps", 0, 40, step=1, value=0).add_play_button(),
    size=Slider.make_choice("size", {"small": 4, "large": 12}, value=4),
)
ax = live.panel("A", xlim=(-5, 5), ylim=(0, 40))
live.panel("B").plot([0, 1])
(point,) = ax.plot([], [], "o")

@live.moves(point)
def update_point(x, steps, size):
    point.set(data=([x], [steps]), markersize=size)
    return f"<b>$x$</b> = {x:g}, steps = {steps};"

@live.handle_pointer(ax)
def drag_point(event):
    return {"x": event.x, "steps": event.y}

live.show()
"""
OTHER_WIDGET_SOURCE = "import ipywidgets\nipywidgets.IntSlider()"
PADDING_SOURCE = "print('\\n' * 80)"
# Returns the names of the problems with a figure that has been scrolled into view.
FIND_LAYOUT_PROBLEMS = """figure => {
    const outer = figure.closest(".jp-WindowedPanel-outer").getBoundingClientRect()
    const image = figure.querySelector(".lrkit-image")
    const parts = figure.querySelectorAll(
        ".lrkit-image, .lrkit-readout, .widget-label, .widget-readout, .noUi-base, .widget-button"
    )
    const problems = [...parts].filter(part => {
        const box = part.getBoundingClientRect()
        const isOutside = box.top < outer.top || box.bottom > outer.bottom
            || box.left < outer.left || box.right > outer.right
        const isClipped = part.matches(".lrkit-readout, .widget-label, .widget-readout")
            && part.scrollWidth > part.clientWidth + 1
        const isCollapsed = part.matches(".noUi-base") && box.width < 50
        return isOutside || isClipped || isCollapsed
    }).map(part => part.className)
    const readout = figure.querySelector(".lrkit-readout")
    if (readout.getBoundingClientRect().bottom > image.getBoundingClientRect().top + 1) {
        problems.push("the image covers the readout")
    }
    if (parseFloat(getComputedStyle(readout).fontSize) < 16) problems.push("small text")
    if (image.naturalWidth !== image.clientWidth) problems.push("resampled image")
    if (image.clientWidth < 890) problems.push("narrow image")
    return problems
}"""


@pytest.fixture(scope="module")
def server(browser):
    with lab.start_server(course.NOTEBOOKS) as running:
        yield running


@pytest.fixture(scope="module")
def notebook(server, browser):
    """A running notebook on a touch screen with a pixel ratio of 2."""
    server.write_notebook("point.ipynb", [FIGURE_SOURCE, OTHER_WIDGET_SOURCE, PADDING_SOURCE])
    opened = server.open_notebook(browser, "point.ipynb", has_touch=True, device_scale_factor=2)
    opened.run_all_cells()
    yield opened
    opened.close_notebook()


@pytest.fixture
def figure(notebook):
    found = notebook.find_figure("LiveFigure(")
    found.get_by_role("button", name="Reset").click()
    notebook.wait_until_idle()
    return found


def expect_values(figure, x, steps):
    expected = f"<b>$x$</b> = {x}, steps = {steps};"
    expect(figure.get_by_role("status")).to_have_text(expected, **TIMEOUT)
    for name, value in [("x", x), ("steps", steps)]:
        expect(figure.get_by_role("textbox", name=name, exact=True)).to_have_text(str(value))
        expect(find_slider(figure, name)).to_have_attribute("aria-valuenow", str(value))


def find_slider(figure, name):
    return figure.get_by_role("slider", name=name, exact=True)


def compute_position(locator, x_fraction, y_fraction):
    box = locator.bounding_box()
    return box["x"] + x_fraction * box["width"], box["y"] + y_fraction * box["height"]


def swipe_screen(page, start, end):
    session = page.context.new_cdp_session(page)
    for step in range(9):
        x, y = (a + (b - a) * step / 8 for a, b in zip(start, end, strict=True))
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def measure_pixel_ratio(figure):
    return figure.get_by_role("img").evaluate("image => image.naturalWidth / image.clientWidth")


def test_arrow_keys_change_the_image_and_reset_restores_it(notebook, figure):
    images = [notebook.read_pixels(figure)]
    for name in ["x", "steps", "size"]:
        find_slider(figure, name).press("ArrowRight")
        images.append(notebook.read_pixels(figure))
    assert len(set(images)) == 4
    expect_values(figure, 1.5, 1)
    expect(find_slider(figure, "size")).to_have_attribute("aria-valuetext", "large")
    expect(find_slider(figure, "x")).to_have_attribute("aria-valuemin", "-5")
    expect(figure.get_by_role("img")).to_have_attribute("alt", "A point.")

    figure.get_by_role("button", name="Reset").click()
    expect_values(figure, 1, 0)
    assert notebook.read_pixels(figure) == images[0]


def test_typed_value_is_applied_or_visibly_rejected(notebook, figure):
    def type_value(text, key):
        figure.get_by_role("textbox", name="x", exact=True).click()
        notebook.wait_until_idle(100)
        notebook.page.keyboard.type(text)
        notebook.page.keyboard.press(key)

    type_value("4.75", "Enter")
    expect_values(figure, 4.75, 0)
    find_slider(figure, "x").press("ArrowRight")
    expect_values(figure, 5, 0)
    type_value("-1.23", "Tab")
    expect_values(figure, -1.23, 0)
    type_value("12", "Enter")
    expect(figure.get_by_role("alert")).to_contain_text("from -5 to 5", **TIMEOUT)
    expect_values(figure, -1.23, 0)
    figure.get_by_role("button", name="Reset").click()
    expect_values(figure, 1, 0)
    expect(figure.get_by_role("alert")).to_be_empty()


def test_mouse_drag_sets_sliders_and_then_refines_the_image(notebook, figure):
    region, mouse = figure.locator(".lrkit-region"), notebook.page.mouse
    mouse.move(*compute_position(region, 0.2, 0.75))
    mouse.down()
    expect_values(figure, -3, 10)
    mouse.move(*compute_position(region, 1.3, 0.25), steps=20)
    expect_values(figure, 5, 30)
    notebook.wait_until_idle()
    assert measure_pixel_ratio(figure) == 1
    mouse.up()
    notebook.wait_until_idle(1000)
    assert measure_pixel_ratio(figure) == 2


def test_slider_drag_updates_the_figure_before_the_release(notebook, figure):
    track, mouse = figure.locator(".noUi-base").first, notebook.page.mouse
    find_slider(figure, "x").hover()
    mouse.down()
    for fraction, x in [(0.2, -3), (0.9, 4)]:
        mouse.move(*compute_position(track, fraction, 0.5), steps=10)
        expect_values(figure, x, 0)
    mouse.up()
    notebook.wait_until_idle(1000)
    expect_values(figure, 4, 0)
    assert measure_pixel_ratio(figure) == 2
    find_slider(figure, "x").press("ArrowLeft")
    expect_values(figure, 3.5, 0)


def test_touch_drags_a_slider(notebook, figure):
    track = figure.locator(".noUi-base").first
    swipe_screen(notebook.page, *(compute_position(track, x, 0.5) for x in (0.6, 0.1)))
    notebook.wait_until_idle()
    expect_values(figure, -4, 0)


def test_busy_indicator_follows_cells_but_not_sliders(notebook, figure):
    notebook.page.evaluate(
        """() => {
            window.statuses = []
            const {statusChanged} = jupyterapp.shell.currentWidget.sessionContext
            statusChanged.connect((sender, status) => statuses.push(status))
        }"""
    )
    find_slider(figure, "x").press("ArrowRight")
    expect_values(figure, 1.5, 0)
    notebook.wait_until_idle()
    assert notebook.page.evaluate("statuses") == []
    notebook.find_cell("* 80").locator(".jp-InputPrompt").click()
    notebook.execute_command("notebook:run-cell", wait=True)
    notebook.wait_until_idle()
    assert notebook.page.evaluate("statuses") == ["busy", "idle"]


def test_touch_drags_on_a_panel_with_a_handler_and_scrolls_elsewhere(notebook, figure):
    region, image = figure.locator(".lrkit-region"), figure.get_by_role("img")
    top = image.bounding_box()["y"]
    swipe_screen(notebook.page, *(compute_position(region, 0.3, y) for y in (0.9, 0.25)))
    expect_values(figure, -2, 30)
    assert image.bounding_box()["y"] == top

    swipe_screen(notebook.page, *(compute_position(image, 0.8, y) for y in (0.8, 0.2)))
    notebook.wait_until_idle()
    assert image.bounding_box()["y"] < top - 50
    expect_values(figure, -2, 30)


def test_play_shows_every_stop_in_order_and_ends(notebook, figure):
    figure.get_by_role("status").evaluate(
        """readout => {
            window.readouts = []
            const record = () => readouts.push(readout.textContent)
            new MutationObserver(record).observe(readout, {childList: true})
        }"""
    )
    figure.get_by_role("button", name="Play").click()
    expect_values(figure, 1, 40)
    expect(figure.get_by_role("button", name="Play")).to_be_visible()
    expected = [f"<b>$x$</b> = 1, steps = {steps};" for steps in range(1, 41)]
    assert notebook.page.evaluate("readouts") == expected


def test_saved_notebook_shows_the_image_and_live_sliders_survive_the_save(
    server, browser, notebook, figure
):
    notebook.execute_command("docmanager:save", wait=True)
    find_slider(figure, "x").press("ArrowRight")
    expect_values(figure, 1.5, 0)

    saved = course.read_notebook(server.directory / "point.ipynb")
    assert any("widget-view" in key for key in saved.cells[1].outputs[0].data)
    nbformat.write(saved, server.directory / "copy.ipynb")  # a new path gets a new kernel
    reopened = server.open_notebook(browser, "copy.ipynb")
    cell = reopened.find_cell("LiveFigure(")
    expect(cell.locator(".jp-RenderedImage img")).to_be_visible(**TIMEOUT)
    expect(cell).not_to_contain_text("model not found")
    assert "bring back the sliders" in saved.cells[0].outputs[0].metadata["image/png"]["alt"]

    reopened.run_all_cells()
    expect_values(reopened.find_figure("LiveFigure("), 1, 0)
    reopened.close_notebook()


def test_moving_a_slider_while_a_cell_draws_corrupts_neither_figure(server, browser):
    draw_source = "print(len({live.render_frame()[0].tobytes() for _ in range(150)}))"
    server.write_notebook("threads.ipynb", [FIGURE_SOURCE, draw_source])
    opened = server.open_notebook(browser, "threads.ipynb")
    opened.execute_command("notebook:run-all-cells")
    figure = opened.page.locator(".lrkit-figure")
    for key in ["ArrowRight", "ArrowLeft"] * 10 + ["ArrowRight"]:
        find_slider(figure, "x").press(key)
    expect_values(figure, 1.5, 0)
    expect(opened.page.locator("[data-mime-type$='stdout']")).to_have_text("1", **TIMEOUT)
    opened.close_notebook()


def test_every_figure_fits_a_projector(server, browser):
    chapters = course.list_chapters()
    setup = "from lrkit.figures import LiveFigure, projector\nprojector()\n"
    sources = lab.list_figure_cells(chapters, setup + "show_figure = LiveFigure.show")
    server.write_notebook("projector.ipynb", [*sources, PADDING_SOURCE])
    opened = server.open_notebook(browser, "projector.ipynb", size=(1280, 720))
    opened.run_all_cells()
    opened.wait_until_idle(1000)
    figures = opened.page.locator(".lrkit-figure").all()
    assert len(figures) >= 3 * len(chapters)

    problems = {}
    for file_browser in ["open", "closed"]:
        for figure in figures:
            opened.scroll_to_figure(figure)
            if found := figure.evaluate(FIND_LAYOUT_PROBLEMS):
                problems[figure.get_by_role("img").get_attribute("alt"), file_browser] = found
        opened.execute_command("application:toggle-left-area", wait=True)
    opened.close_notebook()
    assert problems == {}
