"""Figures for chapter 6: stochastic gradient descent, Newton's method and uncertainty."""

from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes

import lrkit
from lrkit._internal.i18n import _
from lrkit._internal.typing import Array
from lrkit.core.objective import Objective
from lrkit.figures import LiveFigure, PointerEvent, Slider
from lrkit.figures.components.artists import (
    Contours,
    add_empty_line,
    add_out_of_range_label,
    truncate_path,
)
from lrkit.figures.components.descent import compute_contour_levels
from lrkit.figures.components.loss_surface import compute_loss_grid
from lrkit.figures.components.panels import add_flights_panel, load_centered_flights
from lrkit.figures.live.style import BLACK, BLUE, GRAY, GREEN, PURPLE, RED, format_number
from lrkit.fitting import newton_steps
from lrkit.fitting.batch import compute_batch_losses

MAX_EXCESS_LOSS = 2
MAX_EPOCHS = 12
BATCH_SIZES = (9, 18, 38, 57, 114, 171, 342)  # divisors of the row count, 342
MIN_PLOTTED_EXCESS_LOSS = 1e-5


def plausible_curves() -> LiveFigure:
    """Plot 40 random θ with J(θ) − min J < `MAX_EXCESS_LOSS`, as curves and as points.

    Returns
    -------
    LiveFigure
    """
    live = LiveFigure(
        _("Many curves fit the flights nearly as well as the best. Their θ fill an oval region."),
        "AAABB",
    )
    x, y = load_centered_flights()
    optimum = lrkit.fit(x, y).theta
    max_loss = lrkit.loss(optimum, x, y) + MAX_EXCESS_LOSS
    ws, bs = np.linspace(-0.65, 0.1, 60), np.linspace(-3.2, 0.6, 60)
    losses = compute_loss_grid(x, y, ws, bs)
    candidates = np.stack(np.meshgrid(ws, bs), axis=-1)[losses < max_loss]
    thetas = np.random.default_rng(0).choice(candidates, 40, replace=False)

    curve_ax, temperatures = add_flights_panel(live, "A", title=_("Curves that the flights allow"))
    for index, theta in enumerate(thetas):
        p = lrkit.predict_proba(theta, temperatures - 70)
        curve_ax.plot(temperatures, p, color=PURPLE, lw=0.7, alpha=0.6, zorder=1, gid=f"p {index}")
    optimal_curve = lrkit.predict_proba(optimum, temperatures - 70)
    curve_ax.plot(temperatures, optimal_curve, color=GREEN, lw=2.5, gid="optimal p")
    contour_ax = _add_contour_panel(
        live, "B", ws, bs, losses, max_loss + MAX_EXCESS_LOSS * np.array([0, 1, 2, 4])
    )
    label = _("J within {rise} of the best").format(rise=MAX_EXCESS_LOSS)
    contour_ax.plot(*thetas.T, ".", color=PURPLE, label=label, gid="thetas")
    contour_ax.plot(*optimum, "*", color=GREEN, markersize=14, label=_("optimum"))
    live.add_legend()
    return live


def parabola() -> LiveFigure:
    """Plot one Newton step in b, Δ = −J′/J″, on the quadratic approximation of J at w = 0.

    Returns
    -------
    LiveFigure
        Its sliders are `start`, which can also be dragged, and `halvings`.
    """
    live = LiveFigure(
        _("A parabola matches the loss at the start. Newton's step goes to its minimum."),
        start=Slider.make_linear(_("start b"), -4, 4, step=0.25, value=1).highlighting(
            -4, -3, -2, -1, 0, 1, 1.5, 2, 2.5, 3, 4
        ),
        halvings=Slider.make_linear(_("halvings"), 0, 3, step=1, value=0).highlighting(0, 1, 2, 3),
    )
    objective = Objective(*load_centered_flights())
    ax = live.panel(xlabel="b", ylabel=_("Loss J, with w = 0"), xlim=(-13, 7), ylim=(-62, 115))
    bs = np.linspace(*ax.get_xlim(), 200)
    losses = compute_batch_losses(objective, np.column_stack([np.zeros_like(bs), bs]))
    ax.plot(bs, losses, color=BLACK, linewidth=2, label="J")
    quadratic_line = add_empty_line(ax, "--", color=BLUE, label=_("parabola"))
    start_loss_line = add_empty_line(ax, ":", color=GRAY)
    error_line = add_empty_line(ax, color=RED, linewidth=1)
    start_marker = add_empty_line(ax, "o", color=BLUE, markersize=8, label=_("start"))
    end_marker = add_empty_line(
        ax, "D", color=RED, markeredgecolor=BLACK, label=_("after the step")
    )
    out_of_range_label = add_out_of_range_label(ax, _("the step lands off the chart"))
    live.add_legend()

    @live.handle_pointer(ax)
    def drag_start(event: PointerEvent) -> dict[str, float]:
        return {"start": event.x}

    @live.moves(
        quadratic_line, start_loss_line, error_line, start_marker, end_marker, out_of_range_label
    )
    def update_step(start: float, halvings: int) -> str:
        theta = np.array([0, start])
        start_loss = objective.compute_loss(theta)
        slope = objective.compute_gradient(theta)[-1]
        curvature = objective.compute_hessian(theta)[-1, -1]
        coefficients = [curvature / 2, slope, start_loss]
        step = -slope / curvature / 2**halvings
        end = start + step
        end_loss = objective.compute_loss(np.array([0, end]))

        quadratic_line.set_data(bs, np.polyval(coefficients, bs - start))
        start_loss_line.set_data(bs[[0, -1]], [start_loss, start_loss])
        error_line.set_data([end, end], [np.polyval(coefficients, step), end_loss])
        start_marker.set_data([start], [start_loss])
        end_marker.set_data([end], [end_loss])
        out_of_range_label.set_visible(not ax.viewLim.contains(end, end_loss))
        is_decrease = end_loss < start_loss
        return (
            f"J′ = {format_number(slope, '.2f')}     J″ = {curvature:.2f}     "
            f"b: {format_number(start)} → {format_number(end, '.2f')}     "
            f"J: {start_loss:.2f} → {end_loss:.2f}\n"
        ) + (_("J fell: keep this step.") if is_decrease else _("J rose: halve the step."))

    return live


def race() -> LiveFigure:
    """Compare full-batch descent, SGD and Newton's method after equal numbers of epochs.

    Returns
    -------
    LiveFigure
        Its sliders are `passes` (the number of epochs), `eta` and `batch_size`.
    """
    live = LiveFigure(
        _("The paths and losses of full-batch descent, SGD and Newton's method, epoch by epoch."),
        "AB",
        height=3.6,
        passes=Slider.make_linear(_("epochs"), 0, MAX_EPOCHS, step=1, value=1)
        .highlighting(*range(MAX_EPOCHS + 1))
        .add_play_button(interpolate=True),
        eta=Slider.log("η", 0.001, 0.2, value=0.005).highlighting(0.005, 0.05, 0.2),
        batch_size=Slider(_("batch size"), BATCH_SIZES, 18).highlighting(18, 57, 342),
    )
    penguins = lrkit.datasets.penguins(features=("body_mass_g",))
    x, y = penguins.X[:, 0] / 1000 - 4.5, penguins.y
    objective, optimum = Objective(x, y), lrkit.fit(x, y).theta
    min_loss = objective.compute_loss(optimum)
    ws, bs = np.linspace(-0.5, 11, 60), np.linspace(-3, 3, 40)
    losses = compute_loss_grid(x, y, ws, bs)
    contour_ax = _add_contour_panel(live, "A", ws, bs, losses, compute_contour_levels(losses))
    loss_ax = live.panel(
        "B",
        title=_("How far J is above its minimum"),
        xlabel=_("epochs"),
        xlim=(-0.3, MAX_EPOCHS + 0.3),
        yscale="log",
        ylim=(MIN_PLOTTED_EXCESS_LOSS / 2, 3000),
    )
    loss_ax.set_yticks([MIN_PLOTTED_EXCESS_LOSS, 1e-3, 0.1, 10, 1000])
    loss_ax.set_yticklabels([f"≤ {MIN_PLOTTED_EXCESS_LOSS:.5f}", "0.001", "0.1", "10", "1000"])
    plots = [
        _OptimizerPlot(contour_ax, loss_ax, "SGD", PURPLE, "s"),
        _OptimizerPlot(contour_ax, loss_ax, _("full batch"), RED, "D"),
        _OptimizerPlot(contour_ax, loss_ax, _("Newton"), BLUE, "o"),
    ]
    (optimum_marker,) = contour_ax.plot(*optimum, "*", color=GREEN, ms=19, label=_("optimum"))
    out_of_range_label = add_out_of_range_label(contour_ax, _("θ is off the chart"))
    live.add_legend(*(plot.loss_line for plot in plots), optimum_marker)
    newton_thetas = newton_steps(x, y, steps=MAX_EPOCHS)

    @lru_cache(maxsize=256)
    def run_optimizers(eta: float, batch_size: int) -> list[tuple[Array, list[int], Array]]:
        """Return each plot's θ, the index of the θ that ends each epoch, and its excess loss."""
        steps = MAX_EPOCHS * len(y) // batch_size
        sgd = lrkit.minibatch_descent(x, y, eta=eta, steps=steps, batch_size=batch_size)
        full_batch = lrkit.gradient_descent(x, y, eta=eta, steps=MAX_EPOCHS)
        runs = []
        for thetas, rows_per_step in [
            (sgd.thetas, batch_size),
            (full_batch.thetas, len(y)),
            (newton_thetas, len(y)),
        ]:
            indices = [epoch * len(y) // rows_per_step for epoch in range(MAX_EPOCHS + 1)]
            excess_losses = compute_batch_losses(objective, thetas[indices]) - min_loss
            runs.append((thetas, indices, excess_losses))
        return runs

    for stop in live.sliders["eta"].values:  # fill the cache, so that a drag waits for no run
        run_optimizers(stop, live.values["batch_size"])

    @live.moves(*(artist for plot in plots for artist in plot.artists), out_of_range_label)
    def update_paths(passes: float, eta: float, batch_size: int) -> str:
        readouts, is_in_range, epoch = [], True, int(passes)
        runs = run_optimizers(eta, batch_size)
        for plot, (thetas, indices, excess_losses) in zip(plots, runs, strict=True):
            plot.set_data(thetas, indices, excess_losses, passes)
            readouts.append(f"{plot.label} {format_number(excess_losses[epoch], '.3f')}")
            is_in_range &= contour_ax.viewLim.contains(*thetas[indices[epoch]])
        out_of_range_label.set_visible(not is_in_range)
        return "     ".join([_("J above its minimum:"), *readouts])

    return live


def _add_contour_panel(
    live: LiveFigure, name: str, ws: Array, bs: Array, losses: Array, levels: Array
) -> Axes:
    ax = live.panel(
        name, title=_("Loss J"), xlabel="w", ylabel="b", xlim=ws[[0, -1]], ylim=bs[[0, -1]]
    )
    Contours(ax, ws, bs).set_data(losses, levels)
    return ax


class _OptimizerPlot:
    """One optimizer's path and excess loss, with a marker at the end of each epoch."""

    def __init__(
        self, contour_ax: Axes, loss_ax: Axes, label: str, color: str, marker: str
    ) -> None:
        style = {"color": color, "marker": marker, "markersize": 4.5, "linewidth": 0.9}
        self.label = label
        self.path_line = add_empty_line(contour_ax, gid=f"{label} path", **style)
        self.loss_line = add_empty_line(loss_ax, label=label, **style)
        self.artists = [self.path_line, self.loss_line]

    def set_data(
        self, thetas: Array, epoch_end_indices: list[int], excess_losses: Array, last_epoch: float
    ) -> None:
        epochs, marker_count = np.arange(len(excess_losses)), int(last_epoch) + 1
        last_step = float(np.interp(last_epoch, epochs, epoch_end_indices))
        self.path_line.set_data(*truncate_path(thetas, last_step).T)
        self.path_line.set_markevery(epoch_end_indices[:marker_count])
        # Interpolate the logarithm, so that a partial segment lies on the whole one.
        log_losses = np.log(np.maximum(excess_losses, MIN_PLOTTED_EXCESS_LOSS))
        points = truncate_path(np.column_stack([epochs, log_losses]), last_epoch)
        self.loss_line.set_data(points[:, 0], np.exp(points[:, 1]))
        self.loss_line.set_markevery(slice(marker_count))
