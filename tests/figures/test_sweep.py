"""Every figure in every notebook, at the extremes of its sliders, panels and display sizes."""

import itertools
import re

import numpy as np
import pytest
from matplotlib.collections import Collection
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.text import Text

from lrkit._internal.i18n import list_languages
from lrkit.datasets import Dataset
from lrkit.figures import Boundary, LiveFigure, Slider
from lrkit.figures.components.artists import truncate_path
from lrkit.figures.live import style
from lrkit.figures.live.sizing import DisplaySize
from tools import course

NOTEBOOKS = [path for language in list_languages() for path in course.list_chapters(language)]
PHONE = DisplaySize(358)
PROJECTOR = DisplaySize(912, max_height=420, is_projector=True)
MAX_SETTING_COUNT = 100
# Irregular offsets keep the points off any symmetric boundary.
SAMPLE_POINTS = list(itertools.product(np.linspace(0.031, 0.973, 9), np.linspace(0.017, 0.961, 9)))


@pytest.fixture(autouse=True)
def bundled_fonts_only(monkeypatch):
    """With no system font, a missing glyph raises a warning, which fails the test."""
    monkeypatch.setattr(style, "SYSTEM_CHINESE_FONTS", ())
    style.list_font_families.cache_clear()
    yield
    style.list_font_families.cache_clear()


def list_extreme_settings(live):
    """Return each slider alone at each end, then a seeded sample of the combinations."""
    stops = [sorted({s.values[0], s.value, s.values[-1]}) for s in live.sliders.values()]
    combinations = list(itertools.product(*stops))
    indices = np.random.default_rng(0).permutation(len(combinations))[:MAX_SETTING_COUNT]
    ends = [{name: s.values[end]} for name, s in live.sliders.items() for end in (0, -1)]
    return ends + [dict(zip(live.sliders, combinations[i], strict=True)) for i in indices]


def is_data_in_view(artist, ax):
    """Return True if `artist` draws a point, segment, area or label inside `ax`."""
    view = ax.bbox.padded(1)
    if not artist.get_visible():
        return False
    match artist:
        case Line2D():
            points = artist.get_transform().transform(artist.get_xydata())
            if view.count_contains(np.nan_to_num(points, nan=-1e9)):
                return True
            return artist.get_linestyle() != "None" and any(
                np.isfinite(segment).all() and Path(segment).intersects_bbox(view, filled=False)
                for segment in itertools.pairwise(points)
            )
        case Patch():
            path = artist.get_transform().transform_path(artist.get_path())
            return len(path) > 0 and path.intersects_bbox(view)
        case Collection():
            return any(len(path) for path in artist.get_paths()) and len(artist.get_offsets()) > 0
        case AxesImage():
            return np.isfinite(artist.get_array()).all()
        case Text():
            return bool(artist.get_text())


def find_artists(ax, gid):
    return [artist for artist in ax.get_children() if artist.get_gid() == gid]


def predict_from_regions(ax, points):
    """Return the class whose shaded region contains each point, or -1 unless exactly one does."""
    masks = np.zeros((2, len(points)), dtype=bool)
    for k in (0, 1):
        for region in find_artists(ax, f"region-{k}"):
            # Parity over the outlines accounts for holes.
            outlines = region.get_path().to_polygons()
            masks[k] |= sum(Path(xy).contains_points(points) for xy in outlines) % 2 == 1
    return np.where(masks.sum(axis=0) == 1, masks.argmax(axis=0), -1)


def measure_boundary_accuracy(ax):
    """Check that the regions tile `ax` and meet at a line. Return their accuracy on its points."""
    points = (ax.transAxes + ax.transData.inverted()).transform(SAMPLE_POINTS)
    predicted = set(predict_from_regions(ax, points))
    assert -1 not in predicted, "the class regions do not tile the panel"
    if predicted == {0, 1}:
        lines = find_artists(ax, "boundary")
        assert any(is_data_in_view(line, ax) for line in lines), "no line between the regions"
    is_correct = [
        predict_from_regions(ax, dots.get_xydata()) == k
        for k in (0, 1)
        for dots in find_artists(ax, f"class-{k}")
    ]
    return np.concatenate(is_correct).mean()


def assert_frame_is_valid(live, values):
    """Render and check one frame. Return its image and readout."""
    image, readout = live.render_frame(**values)
    assert not re.search(r"\b(nan|inf)\b", readout), (values, readout)
    assert not re.search(r"(?<![\w)] )(?<![\w)])−\d", readout), f"U+2212 in {readout!r}"
    for name, ax in live.panels.items():
        artists = [*ax.lines, *ax.patches, *ax.collections, *ax.images, *ax.texts]
        assert any(is_data_in_view(artist, ax) for artist in artists), f"{name} is empty: {values}"
    for artist in live.animated_artists:
        assert not (isinstance(artist, Line2D) and np.isinf(artist.get_xydata()).any()), values
    return image, readout


def assert_text_fits(live, size):
    """Check that titles, axis labels and the legend are inside the image and do not overlap."""
    image = live.render_frame(size)[0]
    assert image.width == size.width and image.height <= size.max_height + 1
    figure = live.figure
    labels = [text for ax in figure.axes for text in (ax.title, ax.xaxis.label, ax.yaxis.label)]
    artists = [*figure.legends, *(t for t in labels if t.get_text() and t.get_visible())]
    boxes = {artist: artist.get_window_extent().padded(-2) for artist in artists}
    for artist, box in boxes.items():
        assert figure.bbox.count_contains(box.get_points()) == 2, f"{artist} is clipped at {size}"
    for first, second in itertools.combinations(boxes, 2):
        assert not boxes[first].overlaps(boxes[second]), f"{first} overlaps {second} at {size}"


def find_active_panels(live):
    return {a.axes for a in live.animated_artists if a.axes and is_data_in_view(a, a.axes)}


def sweep_figure(live):
    initial_image, initial_readout = assert_frame_is_valid(live, {})
    assert initial_image.height <= (480 if live.sliders else 560), "too tall for a laptop"
    limits = [ax.viewLim.bounds for ax in live.figure.axes]
    accuracies = {ax: [] for ax in live.figure.axes if find_artists(ax, "region-0")}
    animated_panels = {artist.axes for artist in live.animated_artists} - {None}
    active_panels = set()
    for values in list_extreme_settings(live):
        image, readout = assert_frame_is_valid(live, values)
        assert image.size == initial_image.size
        assert [ax.viewLim.bounds for ax in live.figure.axes] == limits
        assert len(readout.splitlines()) == len(initial_readout.splitlines()), values
        for ax in accuracies:
            accuracies[ax].append(measure_boundary_accuracy(ax))
        active_panels |= find_active_panels(live)
    for ax in accuracies.keys() & animated_panels:
        assert max(accuracies[ax]) > 0.55, "the regions contradict the data at every setting"

    for name, slider in live.sliders.items():
        low, high = (live.render_frame(**{name: slider.values[end]})[0] for end in (0, -1))
        assert low != high, f"{name} does not change the image"
        if slider.is_interpolated:
            for pair in itertools.pairwise(slider.values):
                assert_frame_is_valid(live, {name: np.mean(pair)})
    for ax in live.pointer_handlers:
        values = live.values
        corners = itertools.product(ax.get_xlim(), ax.get_ylim())
        for kind, (x, y) in zip(["press", "move", "move", "release"], corners, strict=True):
            values = live.send_pointer_event(ax, kind, x, y, **values)
            assert_frame_is_valid(live, values)
            active_panels |= find_active_panels(live)
    assert active_panels == animated_panels, "a panel's animated artists are never in view"
    live.send_reset_event()
    assert live.render_frame()[0] == initial_image, "an earlier frame changed the initial one"

    for size in (live.display_size, PROJECTOR, PHONE):
        assert_text_fits(live, size)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_figures_are_valid_at_extreme_settings(path, caplog, subtests):
    figures = course.collect_figures(path)
    assert figures
    for figure in figures:
        with subtests.test(figure.cell.id):
            sweep_figure(figure.live)
    assert caplog.messages == []  # matplotlib only logs a missing font


@pytest.mark.parametrize(
    ("factor", "is_line_visible", "message"),
    [(np.nan, True, "do not tile"), (-1, True, "contradict the data"), (1, False, "no line")],
)
def test_sweep_rejects_a_broken_decision_boundary(factor, is_line_visible, message):
    live = LiveFigure("A boundary.", b=Slider.make_linear("b", -0.2, 0.2, step=0.2, value=0))
    data = Dataset(np.array([[-0.5, 0.0], [0.5, 0.0]]), np.array([0, 1]))
    boundary = Boundary(live.panel(xlim=(-1, 1), ylim=(-1, 1)), data)
    boundary.edge.artist.set_visible(is_line_visible)

    @live.moves(*boundary.artists)
    def update_boundary(b):
        boundary.set_data(factor * (boundary.points[:, 0] + b))

    with pytest.raises(AssertionError, match=message):
        sweep_figure(live)


@pytest.mark.parametrize(
    ("position", "expected"),
    [(0, [0]), (1, [0, 2]), (1.25, [0, 2, 3]), (2, [0, 2, 6]), (2.5, [0, 2, 6])],
)
def test_truncated_path_ends_at_the_interpolated_point(position, expected):
    assert truncate_path([0, 2, 6], position).tolist() == expected
