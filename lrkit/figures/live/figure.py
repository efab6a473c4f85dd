"""A figure that is drawn once, and then redraws only the artists that depend on its sliders."""

import io
from collections.abc import Callable
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from IPython.display import display
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from PIL import Image

from lrkit._internal.i18n import _
from lrkit.figures.live import style
from lrkit.figures.live.outputs import MimeBundle, make_mime_bundle
from lrkit.figures.live.pointer import PointerEvent, PointerEventKind, PointerHandler
from lrkit.figures.live.renderer import DRAWING_LOCK, FrameRenderer, create_figure
from lrkit.figures.live.sizing import MIN_WIDTH, DisplaySize, get_default_size
from lrkit.figures.live.sliders import Slider
from lrkit.figures.live.view import View

type UpdateFunction = Callable[..., str | None]


class LiveFigure:
    """Panels, sliders, and a function that updates some artists from the sliders' values.

    Parameters
    ----------
    alt : str
        A description of the image, for screen readers.
    layout : str
        A matplotlib mosaic: "AB" is two panels side by side.
    height : float
        The height in inches, at the default width of 8.8.
    **sliders : Slider
        The sliders, by the name under which the update function receives each value.
    """

    def __init__(
        self, alt: str, layout: str = "A", *, height: float = 3.3, **sliders: Slider
    ) -> None:
        self.alt, self.sliders = alt, sliders
        self.display_size = get_default_size()
        self.figure = create_figure(height)
        self.panels: dict[Any, Axes] = self.figure.subplot_mosaic(layout)
        self.animated_artists: list[Artist] = []
        self.update: UpdateFunction = lambda **values: None
        self.pointer_handlers: dict[Axes, PointerHandler] = {}
        self.reset_handlers: list[Callable[[], object]] = []
        self._renderer: FrameRenderer | None = None

    @property
    def values(self) -> dict[str, float]:
        """The initial value of each slider, by name."""
        return {name: slider.value for name, slider in self.sliders.items()}

    def panel(self, name: str = "A", **settings: Any) -> Axes:
        """Apply `settings` and the course's style to one panel.

        Parameters
        ----------
        name : str
            The panel's letter in `layout`.
        **settings
            Arguments of `Axes.set`. Include `xlim` and `ylim`: limits do not follow the data.

        Returns
        -------
        matplotlib.axes.Axes
        """
        ax = self.panels[name]
        # Setting a scale resets the ticks, so scales go first.
        ax.set(**dict(sorted(settings.items(), key=lambda item: "scale" not in item[0])))
        style.style_panel(ax)
        return ax

    def add_legend(self, *handles: Artist) -> None:
        """Add a legend under the panels.

        Parameters
        ----------
        *handles : matplotlib.artist.Artist
            The artists to list. The default is every labeled artist.
        """
        self.figure.legend(handles=handles or None, ncols=8, **style.LEGEND_STYLE)

    def moves(self, *artists: Artist) -> Callable[[UpdateFunction], UpdateFunction]:
        """Return a decorator that registers the update function.

        The function receives each slider's value by name, and may return text for the readout.

        Parameters
        ----------
        *artists : matplotlib.artist.Artist
            The artists that the function modifies, in drawing order.

        Returns
        -------
        callable
            A decorator that returns the function unchanged.
        """

        def register_update(update: UpdateFunction) -> UpdateFunction:
            self.animated_artists, self.update = list(artists), update
            return update

        return register_update

    def handle_pointer(self, ax: Axes) -> Callable[[PointerHandler], PointerHandler]:
        """Return a decorator that registers the mouse and touch handler of the panel `ax`.

        The handler receives a `PointerEvent`. It returns new slider values by name, each of
        which snaps to the nearest stop, or None to redraw with the sliders unchanged.

        Parameters
        ----------
        ax : matplotlib.axes.Axes

        Returns
        -------
        callable
            A decorator that returns the handler unchanged.
        """

        def register_handler(handler: PointerHandler) -> PointerHandler:
            self.pointer_handlers[ax] = handler
            return handler

        return register_handler

    def handle_reset[Handler: Callable[[], object]](self, handler: Handler) -> Handler:
        """Register `handler` to run when Reset is pressed.

        Parameters
        ----------
        handler : callable
            It takes no arguments.

        Returns
        -------
        callable
            `handler`, so that this method works as a decorator.
        """
        self.reset_handlers.append(handler)
        return handler

    def at(self, **values: float) -> LiveFigure:
        """Set the sliders' initial values, to which Reset returns, and return this figure.

        Parameters
        ----------
        **values : float
            Slider values by name.

        Returns
        -------
        LiveFigure

        Raises
        ------
        ValueError
            If a name is not a slider's, or a value is out of range.
        """
        for name, value in values.items():
            self.sliders[name] = self._get_slider(name).replace_value(value)
        return self

    def show(self) -> None:
        """Display the figure and its controls in the notebook."""
        display(self)

    def send_pointer_event(
        self, panel: str | Axes, kind: PointerEventKind, x: float, y: float, /, **values: float
    ) -> dict[str, float]:
        """Call a panel's pointer handler, as the browser does.

        Parameters
        ----------
        panel : str or matplotlib.axes.Axes
            The panel, or its letter.
        kind : {"press", "move", "release"}
        x, y : float
            Data coordinates.
        **values : float
            Slider values before the event. The others have their initial values.

        Returns
        -------
        dict of str to float
            Every slider's value after the event. `values` of this figure does not change.
        """
        current = self.values | values
        handler = self.pointer_handlers[self.panels[panel] if isinstance(panel, str) else panel]
        with DRAWING_LOCK:
            changes = handler(PointerEvent(kind, x, y, dict(current))) or {}
        for name, value in changes.items():
            slider = self._get_slider(name)
            if value != current[name] and not np.isnan(value):
                current[name] = slider.find_nearest_stop(value)
        return current

    def send_reset_event(self) -> None:
        """Call the reset handlers, as the Reset button does."""
        with DRAWING_LOCK:
            for handler in self.reset_handlers:
                handler()

    def set_display_size(self, width: int, *, pixel_ratio: float = 1.0) -> None:
        """Set the size of later frames. Below about 560 pixels, panels stack vertically.

        Parameters
        ----------
        width : int
            The width in CSS pixels. Text is at least 11 CSS pixels high at any width.
        pixel_ratio : float
            Image pixels per CSS pixel.

        Raises
        ------
        ValueError
            If `width` < 240 or `pixel_ratio` <= 0.
        """
        if not (isinstance(width, Real) and width >= MIN_WIDTH and pixel_ratio > 0):
            raise ValueError(
                _(
                    "width must be at least {minimum} and pixel_ratio must be positive, "
                    "not {width!r} and {pixel_ratio!r}."
                ).format(minimum=MIN_WIDTH, width=width, pixel_ratio=pixel_ratio)
            )
        self.display_size = replace(self.display_size, width=round(width), pixel_ratio=pixel_ratio)

    def render_frame(
        self, size: DisplaySize | None = None, /, **values: float
    ) -> tuple[Image.Image, str]:
        """Render the figure at the given slider values.

        Parameters
        ----------
        size : DisplaySize, optional
            Overrides `display_size` for this frame.
        **values : float
            Slider values by name. The others have their initial values.

        Returns
        -------
        image : PIL.Image.Image
        readout : str
            The text that the update function returned.
        """
        with DRAWING_LOCK:
            image, readout = self._render_shared_frame(size or self.display_size, **values)
            return image.convert("RGB"), readout

    def render_png(self, note: str = "") -> bytes:
        """Return a PNG of the initial frame, above its slider values, readout and `note`.

        Parameters
        ----------
        note : str
            The last line of the caption.

        Returns
        -------
        bytes
        """
        settings = [f"{s.label} = {s.format_value(s.value)}" for s in self.sliders.values()]
        with DRAWING_LOCK:
            image, readout = self.render_frame()
            if lines := list(filter(None, ["     ".join(settings), *readout.splitlines(), note])):
                caption = self._get_renderer().render_caption(lines)
                frame, image = image, Image.new("RGB", (image.width, image.height + caption.height))
                image.paste(frame)
                image.paste(caption, (0, frame.height))
        png = io.BytesIO()
        # A palette makes the file a third of the size. One k-means pass keeps large tints true.
        image.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=100_000).save(png, "png")
        return png.getvalue()

    def _render_shared_frame(
        self, size: DisplaySize, /, **values: float
    ) -> tuple[Image.Image, str]:
        """`render_frame` without its copy: the image is valid while `DRAWING_LOCK` is held."""
        readout = str(self.update(**(self.values | values)) or "")
        return self._get_renderer().render_image(size, self.animated_artists), readout

    def _get_renderer(self) -> FrameRenderer:
        # Created on first use, because it records the finished figure's layout.
        self._renderer = self._renderer or FrameRenderer(self.figure, self.animated_artists)
        return self._renderer

    def _get_slider(self, name: str) -> Slider:
        if name not in self.sliders:
            raise ValueError(
                _("This figure has no slider {name!r}. Its sliders are: {choices}.").format(
                    name=name, choices=", ".join(self.sliders)
                )
            )
        return self.sliders[name]

    def _repr_mimebundle_(self, **options: Any) -> MimeBundle:
        """Return the widgets for a running notebook, and a PNG for a saved one."""
        note = ""
        if self.sliders or self.pointer_handlers:
            note = _("Saved image. To bring back the sliders, choose Run ▸ Run All Cells.")
        fallback = {"image/png": self.render_png(note), "text/plain": self.alt}
        metadata = {"image/png": {"alt": f"{self.alt} {note}".strip()}}
        return make_mime_bundle(View(self).box, fallback, metadata)
