"""The widgets of one displayed figure, and the kernel's side of the protocol in `view.js`."""

import io
import math
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import anywidget
import ipywidgets as widgets
import traitlets
from matplotlib.axes import Axes
from PIL import Image

from lrkit._internal.i18n import _
from lrkit.figures.live.controls import SliderControl
from lrkit.figures.live.outputs import close_on_cell_rerun
from lrkit.figures.live.pointer import PointerHandler
from lrkit.figures.live.renderer import DRAWING_LOCK
from lrkit.figures.live.sizing import MIN_WIDTH, DisplaySize
from lrkit.figures.live.sliders import Slider

MAX_PIXEL_RATIO = 3


class FrameSource(Protocol):
    """The part of `LiveFigure` that a view uses."""

    alt: str
    sliders: dict[str, Slider]
    display_size: DisplaySize
    pointer_handlers: dict[Axes, PointerHandler]

    @property
    def _render_shared_frame(self) -> Callable[..., tuple[Image.Image, str]]: ...
    @property
    def send_pointer_event(self) -> Callable[..., dict[str, float]]: ...
    def send_reset_event(self) -> None: ...


class FrameWidget(anywidget.AnyWidget):
    """The readout and the image. One trait holds both, so that a frame is one message."""

    # Given a path, anywidget keeps every instance in memory, in order to reload it.
    _esm = Path(__file__).with_name("view.js").read_text(encoding="utf-8")
    _css = Path(__file__).with_name("view.css").read_text(encoding="utf-8")
    alt = traitlets.Unicode().tag(sync=True)
    sliders = traitlets.List[dict[str, Any]]().tag(sync=True)
    frame = traitlets.Dict().tag(sync=True)


class View:
    """The controls, readout and image of `source`, in `box`."""

    def __init__(self, source: FrameSource) -> None:
        self._source = source
        self._size = replace(source.display_size, pixel_ratio=1)
        self._is_handling_event = False
        self._playing: SliderControl | None = None
        self._request_id = None

        self.controls = {name: SliderControl(slider) for name, slider in source.sliders.items()}
        for control in self.controls.values():
            control.widget.observe(self._handle_slider_change, "index")
            if control.play_button:
                control.play_button.on_click(partial(self._toggle_playback, control))
        self.frame_widget = FrameWidget(
            alt=source.alt,
            sliders=[{"name": name} | c.describe_slider() for name, c in self.controls.items()],
            frame=self._render_frame(1, is_draft=False) | {"play_interval": None},
        )
        self.frame_widget.on_msg(lambda widget, request, buffers: self.handle_request(request))

        children = [self.frame_widget]
        if source.sliders or source.pointer_handlers:
            self.reset_button = widgets.Button(description=_("Reset"))
            self.reset_button.on_click(self._reset_figure)
            boxes = [*(control.box for control in self.controls.values()), self.reset_button]
            children.insert(0, widgets.HBox(boxes, _dom_classes=["lrkit-controls"]))
        self.box = widgets.VBox(
            children,
            layout={"max_width": f"{self._size.width}px"},
            _dom_classes=["lrkit-figure", *["lrkit-projector"] * self._size.is_projector],
        )
        close_on_cell_rerun(self.box)

    @property
    def values(self) -> dict[str, float]:
        """The current value of each slider, by name."""
        return {name: control.value for name, control in self.controls.items()}

    def handle_request(self, request: dict[str, Any]) -> None:
        """Apply one request from the browser, and reply with a frame that carries its id."""
        self._request_id = request.get("id")
        pixel_ratio = min(request.get("pixel_ratio", 1), MAX_PIXEL_RATIO)
        is_draft = request["type"] not in ("refine", "resize")
        with self._send_frame_after(pixel_ratio, is_draft) as fields:
            match request:
                case {"type": "resize", "width": width, "max_height": max_height}:
                    width = min(max(width, MIN_WIDTH), self._source.display_size.width)
                    max_height = math.inf if max_height is None else max(max_height, 1)
                    self._size = replace(self._size, width=width, max_height=max_height)
                case {"type": "pointer", "panel": index, "kind": kind, "x": x, "y": y}:
                    fields["slider_indexes"] = self._apply_pointer_event(index, kind, x, y)
                case {"type": "slide", "slider": name}:
                    self.controls[name].dragged_index = request.get("index")
                case {"type": "input", "slider": name, "text": text}:
                    try:
                        self.controls[name].set_text(text)
                    except ValueError as error:
                        fields["error"] = str(error)
                case {"type": "play"}:
                    self._advance_playback()
                case {"type": "refine"}:
                    fields["error"] = self.frame_widget.frame["error"]

    def _apply_pointer_event(self, panel_index: int, kind: str, x: float, y: float) -> list[int]:
        """Call the handler at (x, y), in axes coordinates. Return the index of each slider.

        Until the release, the indexes travel in the frame, which saves a message per slider.
        """
        ax = list(self._source.pointer_handlers)[panel_index]
        position = (ax.transAxes + ax.transData.inverted()).transform((x, y)).tolist()
        previous = self.values
        try:
            values = self._source.send_pointer_event(ax, kind, *position, **previous)
            for name, value in values.items():
                if value != previous[name]:
                    self.controls[name].drag_to_value(value)
        finally:
            if kind == "release":
                for control in self.controls.values():
                    control.commit_drag()
        return [control.index for control in self.controls.values()]

    def _advance_playback(self) -> None:
        if playing := self._playing:
            playing.advance_playback()
            if playing.is_at_end:
                self._set_playing(None)

    def _handle_slider_change(self, change: Any) -> None:
        if not self._is_handling_event:
            with self._send_frame_after():
                pass

    def _toggle_playback(self, control: SliderControl, button: widgets.Button) -> None:
        with self._send_frame_after():
            self._set_playing(None if self._playing is control else control)
            if self._playing and control.is_at_end:
                control.widget.index = 0

    def _reset_figure(self, button: widgets.Button) -> None:
        with self._send_frame_after():
            self._set_playing(None)
            for control in self.controls.values():
                control.reset_value()
            self._source.send_reset_event()

    def _set_playing(self, playing: SliderControl | None) -> None:
        self._playing = playing
        for control in self.controls.values():
            control.set_playing(control is playing)

    @contextmanager
    def _send_frame_after(
        self, pixel_ratio: float = 1, is_draft: bool = True
    ) -> Iterator[dict[str, Any]]:
        """Send one frame after the block, however many sliders it sets. Yield extra fields."""
        fields: dict[str, Any] = {}
        with DRAWING_LOCK:
            self._is_handling_event = True
            try:
                yield fields
                frame = self._render_frame(pixel_ratio, is_draft) | fields
            except Exception as error:  # ipywidgets would only write it to JupyterLab's log
                self._set_playing(None)
                frame = self.frame_widget.frame | {"error": _format_error(error)}
                frame |= {"slider_indexes": []} | fields
                frame |= {"pixel_ratio": MAX_PIXEL_RATIO, "is_draft": False}  # prevents a retry
            finally:
                self._is_handling_event = False
            play_interval = self._playing.play_interval if self._playing else None
            status = {"request_id": self._request_id, "play_interval": play_interval}
            self.frame_widget.frame = frame | status

    def _render_frame(self, pixel_ratio: float, is_draft: bool) -> dict[str, Any]:
        size = replace(self._size, pixel_ratio=pixel_ratio)
        with DRAWING_LOCK:
            image, readout = self._source._render_shared_frame(size, **self.values)
            jpeg = _encode_jpeg(image, is_draft)
            regions = [
                ax.bbox.transformed(ax.figure.transSubfigure.inverted()).bounds
                for ax in self._source.pointer_handlers
            ]
        return {
            "image": jpeg,
            "is_draft": is_draft,
            "width": size.width,
            "height": round(image.height / pixel_ratio),
            "pixel_ratio": pixel_ratio,
            "regions": [[round(float(number), 5) for number in region] for region in regions],
            "readout": readout,
            "slider_indexes": [],
            "error": "",
        }


def _format_error(error: Exception) -> str:
    location = traceback.extract_tb(error.__traceback__)[-1]
    return _("The picture is out of date. {kind} in {function}, line {line}: {error}").format(
        kind=type(error).__name__, function=location.name, line=location.lineno, error=error
    )


def _encode_jpeg(image: Image.Image, is_draft: bool) -> bytes:
    # JPEG encodes several times faster than PNG. Chroma subsampling halves the work again, but
    # blurs thin lines, so the browser replaces a draft when the input stops.
    jpeg = io.BytesIO()
    image.save(jpeg, "jpeg", quality=75 if is_draft else 90, subsampling=2 if is_draft else 0)
    return jpeg.getvalue()
