"""Render frames by drawing the animated artists over a cached background."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from PIL import Image

from lrkit.figures.live import style
from lrkit.figures.live.layout import ResponsiveLayout, wrap_text
from lrkit.figures.live.sizing import DEFAULT_WIDTH, LAYOUT_DPI, DisplaySize

# JupyterLab may run widget callbacks on a second thread, and matplotlib is not thread-safe.
DRAWING_LOCK = threading.RLock()

CAPTION_MARGIN = 8  # layout pixels
MAX_CACHED_BACKGROUNDS = 2  # one for dragging, and one at the device's resolution


def create_figure(height: float) -> Figure:
    """Return an empty figure, `height` inches tall, that is independent of pyplot."""
    size = (DEFAULT_WIDTH / LAYOUT_DPI, height)
    figure = Figure(size, LAYOUT_DPI, facecolor="white", layout="constrained")
    FigureCanvasAgg(figure)
    return figure


class FrameRenderer:
    """Renders one finished figure at any size. Callers hold `DRAWING_LOCK`."""

    def __init__(self, figure: Figure, animated_artists: Sequence[Artist]) -> None:
        style.style_text(figure)
        style.style_tick_labels(figure)
        self.figure = figure
        self._layout = ResponsiveLayout(figure, animated_artists)
        self._layout_size: tuple[float, float] | None = None
        self._backgrounds: dict[DisplaySize, tuple[RendererAgg, Any]] = {}

    def render_image(self, size: DisplaySize, animated_artists: Sequence[Artist]) -> Image.Image:
        """Return an RGBX image that is `size.width * size.pixel_ratio` pixels wide.

        It shares the renderer's buffer, which the next frame overwrites.
        """
        scale = size.compute_scale(self._layout.preferred_height)
        # A limit far above the preferred height cannot affect the layout.
        max_height = min(size.max_height / scale, self._layout.preferred_height + 60)
        layout_size = (round(size.width / scale, 3), round(max_height, 3))
        if layout_size != self._layout_size:
            self._backgrounds.clear()
            with _hide_artists(animated_artists):
                self._layout.arrange_figure(*layout_size)
            self._layout_size = layout_size
        self.figure.set_dpi(LAYOUT_DPI * scale * size.pixel_ratio)
        if size not in self._backgrounds:
            if len(self._backgrounds) == MAX_CACHED_BACKGROUNDS:
                del self._backgrounds[next(iter(self._backgrounds))]
            with _hide_artists(animated_artists):
                renderer = _draw_figure(self.figure, size.pixel_ratio)
            canvas_box = Bbox.from_bounds(0, 0, renderer.width, renderer.height)
            self._backgrounds[size] = renderer, renderer.copy_from_bbox(canvas_box)
        renderer, background = self._backgrounds[size]
        renderer.restore_region(background)
        for artist in animated_artists:
            artist.draw(renderer)
        return _wrap_buffer(renderer)

    def render_caption(self, lines: Sequence[str]) -> Image.Image:
        """Return `lines` as an image with the width and resolution of the last frame."""
        caption = create_figure(1)
        caption.set_layout_engine("none")
        width = self.figure.get_figwidth()
        x = CAPTION_MARGIN / LAYOUT_DPI / width
        label = caption.text(x, 0.5, "", size=9.5, color=style.BLACK, va="center", linespacing=1.45)
        style.style_text(caption)
        wrapped_lines = []
        for line in lines:
            label.set_text(line)
            wrap_text(label, width * LAYOUT_DPI - 2 * CAPTION_MARGIN)
            wrapped_lines += label.get_text().splitlines()
        label.set_text("\n".join(wrapped_lines))
        caption.set_size_inches(width, 0.1 + 0.2 * len(wrapped_lines))
        caption.set_dpi(self.figure.dpi)
        return _wrap_buffer(_draw_figure(caption, 1)).convert("RGB")


def _draw_figure(figure: Figure, pixel_ratio: float) -> RendererAgg:
    # A whole number of CSS pixels lets the browser display the image without resampling it.
    width, height = (round(round(side / pixel_ratio) * pixel_ratio) for side in figure.bbox.size)
    renderer = RendererAgg(width, height, figure.dpi)
    figure.draw(renderer)
    return renderer


def _wrap_buffer(renderer: RendererAgg) -> Image.Image:
    size = (int(renderer.width), int(renderer.height))
    return Image.frombuffer("RGBX", size, renderer.buffer_rgba(), "raw", "RGBX", 0, 1)


@contextmanager
def _hide_artists(artists: Sequence[Artist]) -> Iterator[None]:
    visible_artists = [artist for artist in artists if artist.get_visible()]
    for artist in visible_artists:
        artist.set_visible(False)
    try:
        yield
    finally:
        for artist in visible_artists:
            artist.set_visible(True)
