"""Figures for chapter 3: gradient descent."""

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes

import lrkit
from lrkit._internal.i18n import _
from lrkit._internal.typing import Array
from lrkit.core.descent import run_descent
from lrkit.core.objective import Objective
from lrkit.datasets import START
from lrkit.exercises.chapters.problems import load_two_class_split
from lrkit.figures.components.artists import (
    Boundary,
    Contours,
    add_empty_line,
    add_out_of_range_label,
    truncate_path,
)
from lrkit.figures.components.descent import (
    GRID_SIZE,
    DescentPath,
    LossContourPanel,
    compute_contour_levels,
    format_status,
    format_theta,
    make_start_sliders,
    make_weight_grid,
    round_up_steps,
    select_start,
)
from lrkit.figures.components.learner_descent import (
    GradientFunction,
    LearnerGradientError,
    run_learner_descents,
)
from lrkit.figures.components.loss_surface import compute_loss_grid, compute_quadratic_bound
from lrkit.figures.components.panels import add_feature_panel
from lrkit.figures.live.figure import LiveFigure
from lrkit.figures.live.sliders import Slider
from lrkit.figures.live.style import BLACK, GRAY, GREEN, PURPLE, RED, format_number
from lrkit.fitting.batch import compute_batch_losses

MAX_STEPS = 200
DEFAULT_ETA = 0.002
LEARNER_STEPS = 20


def downhill() -> LiveFigure:
    """Return a static figure of the starting boundary, and of −∇J over the contours of J.

    Returns
    -------
    LiveFigure
    """
    live = LiveFigure(
        _("Contours of the loss, with arrows that point downhill and cross them at right angles."),
        "AB",
        height=3.7,
    )
    train = load_two_class_split()[0]
    optimum = lrkit.fit(train.X, train.y).theta
    feature_ax = add_feature_panel(live, "A", train, title=_("A poor first guess"), aspect="equal")
    boundary = Boundary(feature_ax, train)
    boundary.set_data(lrkit.logits(START, boundary.points))
    weights = np.linspace(-2, 7, 31)
    ax = live.panel("B", title=_("The negative gradient"), xlabel="w₁", ylabel="w₂", aspect="equal")
    ax.set(xlim=(-2, 7), ylim=(-2, 7))
    losses = compute_loss_grid(train.X, train.y, weights, weights, optimum[-1])
    Contours(ax, weights, weights).set_data(losses, compute_contour_levels(losses))
    points = np.array([(w1, w2) for w1 in weights[3::4] for w2 in weights[3::4]])
    gradients = np.array([lrkit.gradient([*w, optimum[-1]], train.X, train.y)[:2] for w in points])
    ax.quiver(*points.T, *-gradients.T, color=RED, angles="xy", scale=1500, width=0.006)
    ax.plot(*optimum[:2], "*", color=GREEN, markersize=14, label=_("optimum"))
    live.add_legend()
    return live


def follow_gradient(gradient: GradientFunction) -> LiveFigure:
    """Return a live figure of θ ← θ − η·gradient(θ, X, y), with a switch that reverses the sign.

    Parameters
    ----------
    gradient : callable (theta, X, y) -> array of shape (3,)
        If it is unfinished or fails, the readout says why and `lrkit.gradient` is used.

    Returns
    -------
    LiveFigure
    """
    live = LiveFigure(
        _("The path that your gradient takes over the loss contours, and the loss at each step."),
        "AB",
        height=3.5,
        sign=Slider.make_choice(
            _("sign"), {_("as written"): 0, _("reversed"): 1}, value=0
        ).highlighting(0, 1),
        steps=Slider.make_linear(_("steps"), 0, LEARNER_STEPS, step=1, value=10)
        .highlighting(0, 1, 2, 5, 10, 15, 20)
        .add_play_button(interpolate=True),
    )
    train = load_two_class_split()[0]
    objective, etas = Objective(train.X, train.y), [DEFAULT_ETA, -DEFAULT_ETA]
    expected_paths = [
        run_descent(objective.compute_gradient, START, eta, LEARNER_STEPS) for eta in etas
    ]
    try:
        paths = run_learner_descents(gradient, train, START, etas, LEARNER_STEPS)
    except LearnerGradientError as error:
        paths, notice, message = expected_paths, _("Showing lrkit.gradient"), str(error)
    else:
        notice = ""
        if paths[0].shape == expected_paths[0].shape and np.allclose(paths[0], expected_paths[0]):
            message = _("Running on my_gradient, which matches the true gradient.")
        else:
            message = _("Running on my_gradient, which differs from the true gradient.")

    losses = [compute_batch_losses(objective, path) for path in paths]
    contour_panel = _add_contour_panel(live, "A", np.linspace(-8, 7, GRID_SIZE))
    loss_panel = LossPanel(live, "B", LEARNER_STEPS, title=notice, xlabel=_("step"))
    loss_panel.ax.locator_params(axis="x", integer=True, nbins=5)
    expected_style: dict[str, Any] = {"color": GRAY, "linewidth": 1, "linestyle": "--"}
    contour_panel.ax.plot(*expected_paths[0][:, :2].T, label=_("true gradient"), **expected_style)
    loss_panel.ax.plot(compute_batch_losses(objective, expected_paths[0]), **expected_style)
    live.add_legend()

    @live.moves(*contour_panel.artists, *loss_panel.artists)
    def update_figure(sign: int, steps: float) -> str:
        thetas = truncate_path(paths[sign], steps)
        contour_panel.set_data(thetas)
        loss_panel.set_data(losses[sign], steps)
        last_step = min(int(steps), len(thetas) - 1)
        return f"{message}\n{_format_position(thetas[last_step], losses[sign][last_step])}"

    return live


def descent() -> LiveFigure:
    """Return a live figure of gradient descent. A click on the contours selects the start.

    Returns
    -------
    LiveFigure
    """
    train = load_two_class_split()[0]
    weights = make_weight_grid(START, lrkit.fit(train.X, train.y).theta)
    live = LiveFigure(
        _("Gradient descent: the boundary, the path over the loss contours, and the falling loss."),
        "ABC;ABD",
        height=3.4,
        eta=Slider.log("η", 0.0001, 0.2, value=DEFAULT_ETA).highlighting(
            0.0001, 0.0005, 0.002, 0.005, 0.01, 0.012, 0.015, 0.02, 0.025, 0.03, 0.05, 0.2
        ),
        steps=Slider.make_linear(_("steps"), 0, MAX_STEPS, step=1, value=30)
        .highlighting(0, 1, 2, 3, 5, 10, 30, 60, 120, 199, 200)
        .add_play_button(),
        **make_start_sliders(weights, START),
    )
    feature_ax = add_feature_panel(live, "A", train, title=_("Training rows"), aspect="equal")
    boundary = Boundary(feature_ax, train, size=3)
    contour_panel = _add_contour_panel(live, "B", weights)
    live.handle_pointer(contour_panel.ax)(select_start)
    loss_panel = LossPanel(live, "C", MAX_STEPS, xticklabels=())
    intercept_ax = live.panel(
        "D", ylabel=_("intercept b"), xlabel=_("step"), xlim=loss_panel.ax.get_xlim(), ylim=(-8, 8)
    )
    intercepts = add_empty_line(intercept_ax, ".", color=RED, markersize=3, gid="intercepts")
    out_of_range = add_out_of_range_label(intercept_ax, _("out of range"))
    live.add_legend()

    @lru_cache(maxsize=128)
    def compute_trajectory(
        eta: float, w1: float, w2: float, steps: int
    ) -> tuple[lrkit.Trace, Array]:
        start = [w1, w2, START[-1]]
        trace = lrkit.gradient_descent(train.X, train.y, eta=eta, steps=steps, start=start)
        return trace, compute_batch_losses(trace.objective, trace.thetas)

    @live.moves(
        *boundary.artists, *contour_panel.artists, *loss_panel.artists, intercepts, out_of_range
    )
    def update_figure(eta: float, steps: int, w1: float, w2: float) -> str:
        full_trace, losses = compute_trajectory(eta, w1, w2, round_up_steps(steps))
        trace = full_trace.after(steps)
        boundary.set_data(lrkit.logits(trace.theta, boundary.points))
        contour_panel.set_data(trace.thetas)
        loss_panel.set_data(losses, steps)
        intercepts.set_data(np.arange(steps + 1), trace.thetas[:, -1])
        out_of_range.set_visible(abs(trace.theta[-1]) > intercept_ax.get_ylim()[1])
        return f"{_format_position(trace.theta, losses[steps])}\n{format_status(trace.status)}"

    return live


def plot_quadratic_bound() -> LiveFigure:
    """Return a static figure of J(θ − ηg) and its upper bound J(θ) − η‖g‖² + Lη²‖g‖²/2.

    Returns
    -------
    LiveFigure
    """
    live = LiveFigure(
        _("The loss after one step lies under a parabola, which regains its height at η = 2/L."),
        height=2.8,
    )
    train = load_two_class_split()[0]
    objective = Objective(train.X, train.y)
    start_loss, gradient = objective.compute_loss(START), objective.compute_gradient(START)
    safe_eta = lrkit.step_limits(train.X, train.y, START).safe
    etas = np.linspace(0, 1.25 * safe_eta, 51)
    ax = live.panel(
        xlabel=_("learning rate η"),
        ylabel=_("J after one step"),
        xlim=(0, etas[-1]),
        ylim=(300, 900),
        xticks=(0, safe_eta / 2, safe_eta),
    )
    ax.set_xticklabels(["0", "1/L", "2/L"])
    losses = compute_batch_losses(objective, START - np.outer(etas, gradient))
    bounds = compute_quadratic_bound(start_loss, gradient, etas, curvature=2 / safe_eta)
    ax.axhline(start_loss, color=GRAY, linestyle=":", label=_("J before the step"))
    ax.plot(etas, bounds, color=PURPLE, linestyle="--", label=_("parabola with curvature L"))
    ax.plot(etas, losses, color=BLACK, label=_("J after one step"))
    ax.plot(safe_eta, start_loss, "o", color=PURPLE)
    live.add_legend()
    return live


def scaling() -> LiveFigure:
    """Return a live figure of descent on the flights, with raw and standardized temperatures.

    Returns
    -------
    LiveFigure
    """
    live = LiveFigure(
        _("The loss contours are long and thin for raw temperatures, and round once scaled."),
        "ABC",
        height=3.3,
        steps=Slider.make_linear(_("steps"), 0, MAX_STEPS, step=1, value=0)
        .highlighting(0, 1, 2, 3, 5, 10, 20, 50, 100, 200)
        .add_play_button(),
    )
    flights = lrkit.datasets.challenger()
    raw, y = flights.X[:, 0], flights.y
    scaled = lrkit.Scaler(flights.X).transform(flights.X)[:, 0]
    raw_ax = _add_flight_panel(live, "A", _("Raw, w axis stretched"), (-0.35, 0.1), (-4, 20))
    zoom_ax = _add_flight_panel(
        live, "B", _("Raw, near the start"), (-0.03, 0.01), (-0.015, 0.025), aspect="equal"
    )
    scaled_ax = _add_flight_panel(
        live, "C", _("Standardised"), (-3.25, 0.75), (-3, 1), aspect="equal"
    )

    # A rectangular grid in raw coordinates is too coarse across the narrow contours and breaks
    # them up, so the standardized grid is mapped to raw coordinates instead.
    ws, bs = np.linspace(-4, 2, 90), np.linspace(-11, 4, 200)
    losses, levels = compute_loss_grid(scaled, y, ws, bs), [10.5, 11.5, 13, 16, 25, 40]
    w_grid, b_grid = np.meshgrid(ws / raw.std(), bs)
    style: dict[str, Any] = {"color": GRAY, "linewidth": 0.6, "gid": "contours"}
    Contours(scaled_ax, ws, bs, **style).set_data(losses, levels)
    Contours(raw_ax, w_grid, b_grid - raw.mean() * w_grid, **style).set_data(losses, levels)
    ws, bs = np.linspace(*zoom_ax.get_xlim(), 40), np.linspace(*zoom_ax.get_ylim(), 10)
    Contours(zoom_ax, ws, bs, **style).set_data(compute_loss_grid(raw, y, ws, bs), [13.8, 14.5, 16])

    raw_run, scaled_run = _run_safe_descent(raw, y), _run_safe_descent(scaled, y)
    paths = [DescentPath(ax) for ax in (raw_ax, zoom_ax, scaled_ax)]
    live.add_legend(paths[0].path, paths[0].optimum, paths[0].end)

    @live.moves(*(artist for path in paths for artist in path.artists))
    def update_figure(steps: int) -> str:
        for path, (trace, optimum) in zip(paths, (raw_run, raw_run, scaled_run), strict=True):
            path.set_data(trace.thetas[: steps + 1], optimum)
        lines = [
            f"{name}     η = {trace.eta:.2g}     "
            + _format_position(
                trace.thetas[steps], trace.objective.compute_loss(trace.thetas[steps])
            )
            for name, trace in [(_("Raw °F"), raw_run[0]), (_("Standardised"), scaled_run[0])]
        ]
        return "\n".join(lines)

    return live


class LossPanel:
    """The training loss at each step, on a logarithmic axis, above its minimum."""

    def __init__(self, live: LiveFigure, name: str, max_steps: int, **settings: Any) -> None:
        train = load_two_class_split()[0]
        xlim = (-0.02 * max_steps, 1.02 * max_steps)
        self.ax = live.panel(name, ylabel=_("Loss J"), yscale="log", xlim=xlim, **settings)
        self.ax.set(ylim=(220, 9000), yticks=(250, 1000, 4000))
        minimum = lrkit.loss(lrkit.fit(train.X, train.y).theta, train.X, train.y)
        self.ax.axhline(minimum, color=GREEN, linestyle=":", label=_("minimum J"))
        self.line = add_empty_line(
            self.ax, color=RED, linewidth=1.2, marker="D", markevery=[-1], markersize=5, gid="loss"
        )
        self.out_of_range = add_out_of_range_label(self.ax, _("out of range"))
        self.artists = [self.line, self.out_of_range]

    def set_data(self, losses: Array, last_step: float) -> None:
        """Draw `losses`, one for each step from 0, up to `last_step`."""
        points = truncate_path(np.column_stack([np.arange(len(losses)), losses]), last_step)
        self.line.set_data(*points.T)
        self.out_of_range.set_visible(points[-1, 1] > self.ax.get_ylim()[1])


def _add_contour_panel(live: LiveFigure, name: str, weights: Array) -> LossContourPanel:
    train = load_two_class_split()[0]
    b = lrkit.fit(train.X, train.y).theta[-1]
    return LossContourPanel(live, name, train, weights, (b - 0.01, b + 0.01))


def _add_flight_panel(
    live: LiveFigure,
    name: str,
    title: str,
    xlim: tuple[float, float],
    ylim: tuple[float, float],
    **settings: Any,
) -> Axes:
    ax = live.panel(name, title=title, xlabel="w", ylabel="b", xlim=xlim, ylim=ylim, **settings)
    ax.locator_params(nbins=4)
    return ax


def _run_safe_descent(x: Array, y: Array) -> tuple[lrkit.Trace, Array]:
    """Return the descent from θ = 0 with η = 1/L, and the optimum."""
    optimum = lrkit.fit(x, y).theta
    eta = lrkit.step_limits(x, y, optimum).safe / 2
    return lrkit.gradient_descent(x, y, eta=eta, steps=MAX_STEPS), optimum


def _format_position(theta: Array, loss: float) -> str:
    return f"{format_theta(theta)}     J = {format_number(loss, '.2f' if loss < 1e6 else '.1e')}"
