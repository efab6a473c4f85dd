"""The panels, sliders and readouts that display a gradient descent."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes

import lrkit
from lrkit._internal.i18n import N_, _
from lrkit._internal.typing import Array, IntegerArray
from lrkit.core.convergence import Status, StepLimits
from lrkit.datasets import Dataset
from lrkit.figures.components.artists import (
    Contours,
    add_empty_line,
    add_out_of_range_label,
    make_contour_generator,
    trace_lines,
)
from lrkit.figures.components.loss_surface import LossSurface
from lrkit.figures.live.figure import LiveFigure
from lrkit.figures.live.pointer import PointerEvent
from lrkit.figures.live.sliders import Slider
from lrkit.figures.live.style import BLACK, GREEN, RED, format_number

STATUS_MESSAGES = {
    "converged": N_("Converged: the gradient is almost zero, so more steps would change little."),
    "descending": N_("Descending: the loss J is still falling."),
    "oscillating": N_("Oscillating: the steps overshoot the optimum. Lower the learning rate η."),
    "diverged": N_("Diverged: ηλ > 2, so each step flips the weights and makes them larger."),
}
# Contour levels, as fractions of the distance from the minimum of a grid to its median.
CONTOUR_FRACTIONS = np.array([0.02, 0.1, 0.3, 0.7, 1.5, 3.0])
GRID_SIZE = 49
MIN_VISIBLE_UPDATE = 0.01
STEP_BLOCK_SIZE = 50


def format_status(status: Status) -> str:
    """Return the translated sentence that explains `status`."""
    return _(STATUS_MESSAGES[status])


def format_step_limits(limits: StepLimits) -> str:
    """Return a sentence with the finite learning rates in `limits`."""
    if np.isinf(limits.blow_up):
        text = _("η is safe below {safe:.3g}, and cannot converge above {stable:.3g}.")
    else:
        text = _(
            "η is safe below {safe:.3g}, cannot converge above {stable:.3g}, "
            "and diverges above {blow_up:.3g}."
        )
    return text.format(**limits._asdict())


def format_theta(theta: Array) -> str:
    """Return "θ = (…)", in scientific notation if an entry is large."""
    spec = ".3f" if np.abs(theta).max() < 1e4 else ".1e"
    return f"θ = ({', '.join(format_number(entry, spec) for entry in theta)})"


def compute_contour_levels(surface: Array) -> Array:
    """Return increasing contour levels for a grid of losses, densest near its minimum."""
    return surface.min() + CONTOUR_FRACTIONS * (np.median(surface) - surface.min())


def round_up_steps(steps: int) -> int:
    """Return how many steps to run in order to show `steps`. Nearby values share a cached run."""
    return max(STEP_BLOCK_SIZE, math.ceil(steps / STEP_BLOCK_SIZE) * STEP_BLOCK_SIZE)


def select_plotted_steps(thetas: Array) -> IntegerArray:
    """Return the indices of `thetas` to score, since scoring all is too slow for a drag.

    After step 20, only every fifth step is kept, and after step 100 every tenth. Steps at which a
    parameter reverses its direction are all kept, because subsampling would alias the oscillation
    to a longer period.
    """
    updates = np.diff(thetas, axis=0)
    directions = np.sign(updates) * (np.abs(updates) > MIN_VISIBLE_UPDATE)
    is_reversal = (directions[1:] * directions[:-1] < 0).any(axis=1)
    steps = np.arange(len(thetas))
    strides = np.select([steps < 20, steps < 100], [1, 5], 10)
    return np.union1d(steps[steps % strides == 0], steps[1:-1][is_reversal])


def make_coordinate_slider(label: str, low: float, high: float, value: float) -> Slider:
    """Return a slider for a draggable coordinate, with 20 to 200 round stops in [low, high].

    It opens at `value`, rounded to one more decimal than the other stops have.
    """
    exponent = int(np.floor(np.log10((high - low) / 20)))
    step, value = 10.0**exponent, round(float(value), 1 - exponent)
    slider = Slider.make_linear(
        label, np.ceil(low / step).item() * step, high, step=step, value=value
    )
    return slider.highlighting(value)


def make_weight_grid(*thetas: Array) -> Array:
    """Return values for w₁ and w₂ that span 0 and `thetas`, with a margin for overshoot."""
    weights = np.array([*thetas, np.zeros(3)])[:, :2]
    low, span = weights.min(), max(np.ptp(weights), 1e-6)
    return np.linspace(low - 0.3 * span, low + 1.9 * span, GRID_SIZE)


def make_start_sliders(weights: Array, start: Array) -> dict[str, Any]:
    """Return the sliders `w1` and `w2`, which open at `start` and cover the grid `weights`."""
    labels = {"w1": _("start w₁"), "w2": _("start w₂")}
    return {
        name: make_coordinate_slider(label, weights[0], weights[-1], value)
        for (name, label), value in zip(labels.items(), start[:2], strict=True)
    }


def select_start(event: PointerEvent) -> dict[str, float]:
    """Move the sliders of `make_start_sliders` to the pointer."""
    return {"w1": event.x, "w2": event.y}


class DescentPath:
    """The path of the first two parameters, with markers at its end and at the optimum."""

    def __init__(self, ax: Axes) -> None:
        self.ax = ax
        self.path = add_empty_line(ax, color=RED, linewidth=1, label=_("path"))
        self.first_steps = add_empty_line(ax, ".", color=RED, markersize=5)
        self.optimum = add_empty_line(ax, "*", color=GREEN, markersize=14, label=_("optimum"))
        self.end = add_empty_line(
            ax, "D", color=RED, markeredgecolor=BLACK, markersize=6, label=_("θ now")
        )
        self.out_of_range = add_out_of_range_label(ax, _("θ is out of range"))
        self.artists = [self.optimum, self.path, self.first_steps, self.end, self.out_of_range]

    def set_data(self, thetas: Array, optimum: Array) -> None:
        """Draw `thetas`, shape (steps + 1, d + 1), and `optimum`, shape (d + 1,)."""
        points = _drop_repeated_segments(thetas[:, :2], self.ax)
        self.path.set_data(*points.T)
        self.first_steps.set_data(*points[:40].T)
        self.end.set_data(*points[-1:].T)
        self.optimum.set_data(optimum[:1], optimum[1:2])
        self.out_of_range.set_visible(not self.ax.viewLim.contains(*thetas[-1, :2]))


def _drop_repeated_segments(points: Array, ax: Axes) -> Array:
    """Drop trailing segments with the same pixels as earlier ones: an oscillation has hundreds."""
    size = ax.viewLim.size
    excess = np.abs(points / size).max(axis=1, keepdims=True) / 1e3
    points = points / np.maximum(excess, 1)  # keep each direction, within Agg's coordinate range
    pixels = np.round(points / size * 400) @ [1, 1e6]
    first_indices = np.unique(pixels[:-1] + 1j * pixels[1:], return_index=True)[1]
    if len(first_indices) == 0:
        return points
    return np.vstack([points[: first_indices.max() + 2], points[-1:]])


class LossContourPanel:
    """The path of (w₁, w₂) over the contours of J, sliced at the optimum's intercept.

    `weights` is the grid for both axes. `b_range` contains the optimal b of every λ to be shown.
    """

    def __init__(
        self,
        live: LiveFigure,
        name: str,
        train: Dataset,
        weights: Array,
        b_range: tuple[float, float],
    ) -> None:
        limits = weights[[0, -1]]
        self.ax = live.panel(
            name, title=_("J at the optimal b"), xlabel="w₁", ylabel="w₂", xlim=limits, ylim=limits
        )
        self.ax.set_aspect("equal")
        self.contours = Contours(self.ax, weights, weights)
        self.path = DescentPath(self.ax)
        self.artists = [self.contours.artist, *self.path.artists]
        self._train = train
        self._surface = _make_loss_surface(train, tuple(weights), b_range)
        self._get_slice = lru_cache(maxsize=128)(self._compute_slice)

    def set_data(
        self, thetas: Array, lam: float = 0.0, penalize_intercept: bool = False
    ) -> StepLimits:
        """Draw the path `thetas` and the contours for this penalty, and return the limits on η."""
        optimum, limits, lines = self._get_slice(lam, penalize_intercept)
        self.contours.artist.set_data(*lines)
        self.path.set_data(thetas, optimum)
        return limits

    def _compute_slice(
        self, lam: float, penalize_intercept: bool
    ) -> tuple[Array, StepLimits, Array]:
        """Return the optimum, the limits on η, and the x and y of the contour lines."""
        X, y = self._train.X, self._train.y
        penalty: dict[str, Any] = {"lam": lam, "penalize_intercept": penalize_intercept}
        optimum = lrkit.fit(X, y, **penalty).theta
        losses = self._surface.compute_slice(optimum[-1], **penalty)
        generator = make_contour_generator(self.contours.x, self.contours.y, losses)
        lines = trace_lines(generator, compute_contour_levels(losses))
        return optimum, lrkit.step_limits(X, y, optimum, **penalty), lines


@lru_cache(maxsize=4)
def _make_loss_surface(
    train: Dataset, weights: tuple[float, ...], b_range: tuple[float, float]
) -> LossSurface:
    return LossSurface(train.X, train.y, np.array(weights), np.array(weights), b_range)
