"""The description of a slider: a label and the values at which it stops."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real

from lrkit._internal.i18n import _
from lrkit.figures.live.style import format_number

_ROUND_FACTORS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)


@dataclass(frozen=True)
class Slider:
    """An immutable slider description. Create one with `make_linear`, `log` or `make_choice`.

    Attributes
    ----------
    label : str
        The text beside the slider.
    values : tuple of float
        The stops, in increasing order.
    value : float
        The initial value, one of `values`.
    highlights : tuple of float
        The stops that the static site pre-renders. If empty, the site selects its own.
    names : tuple of str
        For a `make_choice`, the text shown for each stop. Otherwise empty.
    has_play_button : bool
        Whether a Play button steps through the stops.
    is_interpolated : bool
        Whether Play may also render values between the stops.
    """

    label: str
    values: tuple[float, ...]
    value: float
    highlights: tuple[float, ...] = ()
    names: tuple[str, ...] = ()
    has_play_button: bool = False
    is_interpolated: bool = False

    @classmethod
    def make_linear(
        cls, label: str, low: float, high: float, *, step: float, value: float
    ) -> Slider:
        """Return a slider with stops at low + i·step, which are integers if `low` and `step` are.

        Parameters
        ----------
        label : str
        low, high : float
            The first stop, and the upper bound of the last.
        step : float
            The distance between stops.
        value : float
            The initial value.

        Returns
        -------
        Slider

        Raises
        ------
        ValueError
            If `low` >= `high`, `step` <= 0, or `value` is out of range.
        """
        if not (low < high and step > 0):
            raise ValueError(_("A linear slider needs low < high and a positive step."))
        count = math.floor((high - low) / step + 1e-9) + 1
        # Adding 0 converts -0.0 to 0.0.
        values = tuple(round(low + i * step, 10) + 0 for i in range(count))
        return cls(label, values, values[0]).replace_value(value)

    @classmethod
    def log(
        cls, label: str, low: float, high: float, *, value: float, zero: bool = False
    ) -> Slider:
        """Return a slider with stops at 1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6 and 8 times powers of 10.

        Parameters
        ----------
        label : str
        low, high : float
            The smallest and largest positive stops.
        value : float
            The initial value.
        zero : bool
            Whether to add a stop at 0.

        Returns
        -------
        Slider

        Raises
        ------
        ValueError
            Unless 0 < `low` < `high` and `value` is in range.
        """
        if not 0 < low < high:
            raise ValueError(_("A log slider needs 0 < low < high. For 0, pass zero=True."))
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        rounded = (float(f"{factor}e{power}") for power in powers for factor in _ROUND_FACTORS)
        values = sorted({low, high, *(v for v in rounded if low < v < high)})
        return cls(label, (0.0, *values) if zero else tuple(values), low).replace_value(value)

    @classmethod
    def make_choice(cls, label: str, options: Mapping[str, float], *, value: float) -> Slider:
        """Return a switch between named numbers, in increasing order of the numbers.

        Parameters
        ----------
        label : str
        options : mapping of str to float
            The text to show, and the number that the update function receives.
        value : float
            The initial number.

        Returns
        -------
        Slider

        Raises
        ------
        ValueError
            Unless `options` has two or more distinct numbers, one of which is `value`.
        """
        if not 2 <= len(options) == len(set(options.values())):
            raise ValueError(
                _("options must map two or more names to distinct numbers, not {options}.").format(
                    options=dict(options)
                )
            )
        names, values = zip(*sorted(options.items(), key=lambda item: item[1]), strict=True)
        return cls(label, values, values[0], names=names).replace_value(value)

    def replace_value(self, value: float) -> Slider:
        """Return a copy whose initial value is `value`, inserted as a stop if it is not one.

        Parameters
        ----------
        value : float

        Returns
        -------
        Slider

        Raises
        ------
        ValueError
            If `value` is out of range, or is not an option of a `make_choice`.
        """
        if self.names and value not in self.values:
            raise ValueError(
                _("The {label} slider cannot be {value!r}. Choose one of: {choices}.").format(
                    label=self.label, value=value, choices=", ".join(map(str, self.values))
                )
            )
        low, high = self.values[0], self.values[-1]
        if not (isinstance(value, Real) and low <= value <= high):
            raise ValueError(
                _(
                    "The {label} slider runs from {low:g} to {high:g}, so it cannot be {value!r}."
                ).format(label=self.label, low=low, high=high, value=value)
            )
        if all(isinstance(v, int) for v in self.values):
            value = round(value)
        return replace(self, values=tuple(sorted({*self.values, value})), value=value)

    def highlighting(self, *values: float) -> Slider:
        """Return a copy for which the static site pre-renders `values`.

        Parameters
        ----------
        *values : float
            Stops of this slider.

        Returns
        -------
        Slider
        """
        return replace(self, highlights=values)

    def add_play_button(self, *, interpolate: bool = False) -> Slider:
        """Return a copy with a Play button, which passes through every stop.

        Parameters
        ----------
        interpolate : bool
            Whether the update function also accepts values between the stops. Play then stays
            smooth on a slider with few stops.

        Returns
        -------
        Slider
        """
        return replace(self, has_play_button=True, is_interpolated=interpolate)

    def find_nearest_stop(self, value: float) -> float:
        """Return the element of `values` that is nearest to `value`.

        Parameters
        ----------
        value : float
            It may be out of range.

        Returns
        -------
        float
        """
        clipped = min(max(value, self.values[0]), self.values[-1])
        return min(self.values, key=lambda stop: abs(stop - clipped))

    def format_value(self, value: float) -> str:
        """Return the text shown for the stop `value`: its name, or else the number.

        Parameters
        ----------
        value : float

        Returns
        -------
        str

        Raises
        ------
        ValueError
            If the stops have `names` and `value` is not a stop.
        """
        return self.names[self.values.index(value)] if self.names else format_number(value)
