"""The ipywidgets controls of one slider."""

import math
import unicodedata
from typing import Any

import ipywidgets as widgets

from lrkit._internal.i18n import _
from lrkit.figures.live.sliders import Slider

FRAME_SECONDS = 0.02
MIN_PLAYBACK_SECONDS = 1.5  # so that a slider with few stops can be followed


class SliderControl:
    """A slider widget and its optional Play button, in `box`."""

    def __init__(self, slider: Slider) -> None:
        self._initial_slider = self._slider = slider
        # ipywidgets waits for each reply before its next update, so view.js reports a drag itself.
        self.widget = widgets.SelectionSlider(
            description=slider.label,
            options=_list_options(slider),
            value=slider.value,
            continuous_update=False,
        )
        self.widget.observe(lambda change: self._discard_transient_state(), "index")
        self.dragged_index: int | None = None
        self._frames_past_stop = 0
        self.play_button = None
        if slider.has_play_button:
            self.play_button = widgets.Button(description=_("Play"), icon="play")
        self.box = widgets.HBox(
            list(filter(None, [self.widget, self.play_button])),
            _dom_classes=["lrkit-choice" if slider.names else "lrkit-range"],
        )

    @property
    def index(self) -> int:
        """The stop under the handle. During a drag, the widget has not received it yet."""
        return self.widget.index if self.dragged_index is None else self.dragged_index

    @property
    def value(self) -> float:
        """The value to render, which lies between stops during interpolated playback."""
        stops, index = self._slider.values, self.index
        if self._frames_past_stop and self.dragged_index is None:
            fraction = self._frames_past_stop / self._frames_per_stop
            return stops[index] + fraction * (stops[index + 1] - stops[index])
        return stops[index]

    @property
    def play_interval(self) -> float:
        """The seconds between two frames of playback."""
        frame_count = len(self._slider.values) * self._frames_per_stop
        return max(FRAME_SECONDS, MIN_PLAYBACK_SECONDS / frame_count)

    @property
    def _frames_per_stop(self) -> int:
        if not self._slider.is_interpolated:
            return 1
        return math.ceil(MIN_PLAYBACK_SECONDS / FRAME_SECONDS / len(self._slider.values))

    @property
    def is_at_end(self) -> bool:
        return self.widget.index == len(self._slider.values) - 1

    def drag_to_value(self, value: float) -> None:
        """Move the handle to the stop `value`, without updating the widget."""
        self.dragged_index = self._slider.values.index(value)

    def commit_drag(self) -> None:
        """Give the widget the stop under the handle."""
        self.widget.index, self.dragged_index = self.index, None

    def advance_playback(self) -> None:
        """Move one frame toward the last stop."""
        if not self.is_at_end:
            self._frames_past_stop += 1
            if self._frames_past_stop >= self._frames_per_stop:
                self.widget.index += 1

    def describe_slider(self) -> dict[str, Any]:
        """Return what `view.js` needs for the slider's ARIA attributes and text field."""
        slider = self._initial_slider
        values = range(len(slider.names)) if slider.names else slider.values
        # A Chinese character takes two bytes in GB 18030, and two columns on screen.
        widths = [len(text.encode("gb18030")) for text, value in _list_options(slider)]
        return {
            "label": slider.label,
            "is_choice": bool(slider.names),
            "min": float(values[0]),
            "max": float(values[-1]),
            "field_width": max(4, *widths) + 0.5,
        }

    def set_text(self, text: str) -> None:
        """Apply a typed value, which becomes a stop until `reset_value` is called.

        Raises
        ------
        ValueError
            If `text` is neither a number in the slider's range nor the name of a choice.
        """
        slider = self._slider
        names = [name.casefold() for name in slider.names]
        if text.casefold() in names:
            self._set_slider(slider.replace_value(slider.values[names.index(text.casefold())]))
            return
        message = _("The {label} slider needs a number, not {text!r}.")
        if slider.names:
            raise ValueError(
                _("The {label} slider cannot be {value!r}. Choose one of: {choices}.").format(
                    label=slider.label, value=text, choices=", ".join(slider.names)
                )
            )
        try:
            # Chinese input methods type full-width digits, and the lessons use U+2212 for minus.
            number = float(unicodedata.normalize("NFKC", text).replace("−", "-").replace("。", "."))
        except ValueError:
            raise ValueError(message.format(label=slider.label, text=text)) from None
        self._set_slider(slider.replace_value(number))

    def reset_value(self) -> None:
        """Restore the initial value and stops."""
        self._set_slider(self._initial_slider)
        self._discard_transient_state()

    def set_playing(self, is_playing: bool) -> None:
        """Label the Play button with the action that it will perform."""
        self._frames_past_stop = 0
        if self.play_button:
            with self.play_button.hold_sync():
                self.play_button.description = _("Pause") if is_playing else _("Play")
                self.play_button.icon = "pause" if is_playing else "play"

    def _discard_transient_state(self) -> None:
        self.dragged_index, self._frames_past_stop = None, 0

    def _set_slider(self, slider: Slider) -> None:
        if slider.values != self._slider.values:
            # The browser's slider mishandles new options unless its index is valid and unchanged.
            self.widget.index = 0
            self.widget.options = _list_options(slider)
        self.widget.value = slider.value
        self._slider = slider


def _list_options(slider: Slider) -> list[tuple[str, float]]:
    return [(slider.format_value(value), value) for value in slider.values]
