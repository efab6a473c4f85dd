"""Figures for chapter 4: the L2 penalty, and the whole experiment."""

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

import lrkit
from lrkit._internal.checks import check_start
from lrkit._internal.i18n import _
from lrkit._internal.typing import Array, IntegerArray
from lrkit.core.objective import Objective
from lrkit.datasets import Dataset
from lrkit.exercises.chapters import problems
from lrkit.figures.components.artists import (
    Boundary,
    add_empty_line,
    add_out_of_range_label,
    scatter_classes,
)
from lrkit.figures.components.descent import (
    LossContourPanel,
    format_status,
    format_step_limits,
    format_theta,
    make_coordinate_slider,
    make_start_sliders,
    make_weight_grid,
    round_up_steps,
    select_plotted_steps,
    select_start,
)
from lrkit.figures.components.long_descent import approximate_descent, run_fast_descent
from lrkit.figures.components.panels import add_feature_panel
from lrkit.figures.live.figure import LiveFigure
from lrkit.figures.live.pointer import PointerEvent
from lrkit.figures.live.sliders import Slider
from lrkit.figures.live.style import BLACK, GRAY, GREEN, ORANGE, PURPLE, RED, format_number
from lrkit.fitting import NoBestFitError
from lrkit.fitting.batch import compute_batch_losses

MAX_STEPS = 300
STOP_MANTISSAS = (10, 11, 12, 13, 15, 17, 20, 22, 25, 27, 30, 35, 40, 45, 50, 55, 60, 70, 80, 90)
TRAIN_STYLE: dict[str, Any] = {"color": BLACK, "linewidth": 1.3}
HELD_OUT_STYLE: dict[str, Any] = {"color": PURPLE, "linewidth": 1.8, "linestyle": (0, (3, 1))}
END_MARKER_STYLE: dict[str, Any] = {"marker": "D", "markevery": [-1], "markersize": 4}


def runaway(X: Array, y: Array, trace: lrkit.Trace) -> LiveFigure:
    """Return a live figure of descent on separable data, in which one row can be dragged.

    Parameters
    ----------
    X : ndarray of shape (n, 2)
    y : ndarray of shape (n,)
    trace : Trace
        The descent on X and y. After a drag, it is repeated with the same settings.

    Returns
    -------
    LiveFigure
    """
    max_steps = len(trace.thetas) - 1
    stops = _list_step_stops(max_steps)
    # The draggable row is the member of class 1 that is nearest to the final boundary.
    row_index = int(np.where(y == 1, lrkit.logits(trace.theta, X), np.inf).argmin())
    flipper_slider, bill_slider = (
        make_coordinate_slider(label, column.min() - 0.1, column.max() + 0.1, column[row_index])
        for label, column in zip((_("flipper"), _("bill")), X.T, strict=True)
    )
    initial_position = flipper_slider.value, bill_slider.value  # X[row_index], rounded
    live = LiveFigure(
        _("The penguins and the boundary, with the norm of the weights and the loss at each step."),
        "AAB;AAC",
        height=3.6,
        steps=Slider(_("steps"), stops, 1)
        .highlighting(1, 3, 10, 30, 100, 300, 1000, 3000, max_steps)
        .add_play_button(),
        flipper=flipper_slider,
        bill=bill_slider.highlighting(
            *(stop for stop in bill_slider.values if stop in (bill_slider.value, 0, 1, 2))
        ),
    )
    feature_ax = add_feature_panel(
        live,
        "A",
        Dataset(X, y),
        title=_("Tints deepen at p = 0.01 and 0.99"),
        xlabel=_("flipper length (standardised)"),
        ylabel=_("bill depth (standardised)"),
    )
    fixed_rows = Dataset(X, y).rows(np.arange(len(y)) != row_index)
    names = (_("other"), _("Gentoo"))
    boundary = Boundary(feature_ax, fixed_rows, bands=(0, np.log(99)), names=names, size=4.5)
    penguin = add_empty_line(
        feature_ax, "^", color=ORANGE, markeredgecolor=BLACK, markersize=12, label=_("drag me")
    )
    penguin.set_clip_on(False)  # the sliders reach the panel's edges

    @lru_cache(maxsize=2)
    def run_descent(
        flipper: float, bill: float, checkpoints: tuple[int, ...]
    ) -> tuple[Objective, Array, Array, Array]:
        moved_X = X.copy()
        if (flipper, bill) != initial_position:
            moved_X[row_index] = flipper, bill
        lams = trace.objective.lam
        objective = Objective(moved_X, y, lams[0], penalize_intercept=bool(lams[-1]))
        if np.array_equal(moved_X, X):
            thetas = trace.thetas[list(checkpoints)]
        else:
            thetas = approximate_descent(objective, trace.thetas[0], trace.eta, checkpoints)
        norms = np.linalg.norm(thetas[:, :-1], axis=1)
        return objective, thetas, norms, compute_batch_losses(objective, thetas)

    original_norms, original_losses = run_descent(*initial_position, stops)[2:]
    step_axis: dict[str, Any] = {"xscale": "log", "xlim": (0.7, 1.5 * max_steps)}
    norm_ax = live.panel("B", ylabel="‖w‖", ylim=(0, 1.5 * original_norms.max()), **step_axis)
    loss_ax = live.panel("C", ylabel=_("Loss J"), xlabel=_("step"), yscale="log", **step_axis)
    loss_ax.set_ylim(original_losses.min() / 4, original_losses.max() * 3)
    original_lines = [add_empty_line(ax, ":", color=GRAY) for ax in (norm_ax, loss_ax)]
    original_lines[0].set_label(_("original data"))
    norm_line = add_empty_line(norm_ax, color=RED, gid="norm", **END_MARKER_STYLE)
    loss_line = add_empty_line(loss_ax, color=RED, gid="loss", **END_MARKER_STYLE)
    lines = [*original_lines, norm_line, loss_line]
    live.add_legend()

    @live.handle_pointer(feature_ax)
    def drag_penguin(event: PointerEvent) -> dict[str, float]:
        return {"flipper": event.x, "bill": event.y}

    @live.moves(*boundary.artists, penguin, *lines)
    def update_figure(steps: int, flipper: float, bill: float) -> str:
        checkpoints = tuple(np.union1d(stops, [steps]))
        index = checkpoints.index(steps)
        objective, thetas, *curves = run_descent(flipper, bill, checkpoints)
        original_curves = run_descent(*initial_position, checkpoints)[2:]
        boundary.set_data(lrkit.logits(thetas[index], boundary.points))
        penguin.set_data([flipper], [bill])
        for line, curve in zip(lines, (*original_curves, *curves), strict=True):
            line.set_data(checkpoints[: index + 1], curve[: index + 1])
        accuracy = lrkit.accuracy(y, lrkit.predict(thetas[index], objective.design[:, :-1]))
        return _("‖w‖ = {norm:.1f}     loss J = {loss:.2f}     accuracy = {accuracy:.3f}").format(
            norm=curves[0][index], loss=curves[1][index], accuracy=accuracy
        )

    return live


def overfitting() -> LiveFigure:
    """Return a live figure of the polynomial fit. Its curves extend only up to the current λ.

    Returns
    -------
    LiveFigure
    """
    lam_slider = Slider.log("λ", 0.00001, 100, value=0, zero=True)
    live = LiveFigure(
        _("A polynomial boundary and the true wave, with the weights and the log loss against λ."),
        "AB;AC",
        height=4.2,
        lam=lam_slider.highlighting(0, 1e-5, 1e-4, 0.001, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100),
    )
    train = problems.load_wave_split()[0]
    feature_ax = add_feature_panel(live, "A", train, title=_("Training rows"))
    boundary = Boundary(feature_ax, train, grid=70, size=5)
    x1 = np.linspace(-1, 1, 100)
    wave = problems.compute_wave_boundary(x1)
    feature_ax.plot(x1, wave, "--", color=GREEN, label=_("true boundary"))
    grid_features = lrkit.polynomial_features(boundary.points, problems.WAVE_DEGREE)

    zero_position = lam_slider.values[1] / 4  # a logarithmic axis has no 0
    lam_axis: dict[str, Any] = {"xscale": "log", "xlim": (zero_position / 1.6, 160)}
    weight_ax = live.panel(
        "B", ylabel=_("the 27 weights"), yscale="symlog", ylim=(-900, 900), **lam_axis
    )
    weight_ax.set_yticks((-100, -10, 0, 10, 100))
    loss_ax = live.panel("C", xlabel="λ", ylabel=_("log loss"), yscale="log", **lam_axis)
    loss_ax.set(ylim=(0.15, 6), yticks=(0.2, 0.5, 1, 2, 5))
    for ax in (weight_ax, loss_ax):
        ax.set_xticks((zero_position, 1e-4, 0.01, 1, 100), ["0", "0.0001", "0.01", "1", "100"])
    weight_lines = add_empty_line(weight_ax, color=GRAY, linewidth=0.6)
    weight_markers = add_empty_line(weight_ax, ".", color=RED, markersize=4, gid="weights")
    train_line = add_empty_line(loss_ax, label=_("train"), **TRAIN_STYLE, **END_MARKER_STYLE)
    validation_line = add_empty_line(
        loss_ax, label=_("validation"), **HELD_OUT_STYLE, **END_MARKER_STYLE
    )
    live.add_legend()
    for stop in lam_slider.values:  # fill the cache, so that no frame waits for many fits
        problems.fit_wave_polynomial(stop)

    @live.moves(*boundary.artists, weight_lines, weight_markers, train_line, validation_line)
    def update_figure(lam: float) -> str:
        lams = [*(stop for stop in lam_slider.values if stop < lam), lam]
        fits = [problems.fit_wave_polynomial(stop) for stop in lams]
        positions = np.maximum(lams, zero_position)
        weights = np.array([fit.theta[:-1] for fit in fits]).T
        boundary.set_data(lrkit.logits(fits[-1].theta, grid_features))
        # One line with NaN separators draws faster than 27 lines.
        weight_lines.set_data(
            np.tile([*positions, np.nan], len(weights)),
            np.pad(weights, ((0, 0), (0, 1)), constant_values=np.nan).ravel(),
        )
        weight_markers.set_data(np.full(len(weights), positions[-1]), weights[:, -1])
        train_line.set_data(positions, [fit.train_loss for fit in fits])
        validation_line.set_data(positions, [fit.validation_loss for fit in fits])
        return _(
            "log loss: train {train:.3f}, validation {validation:.3f}     "
            "largest weight {largest:.2f}"
        ).format(
            train=fits[-1].train_loss,
            validation=fits[-1].validation_loss,
            largest=np.abs(weights[:, -1]).max(),
        )

    return live


def two_parts(train: Dataset, test: Dataset) -> LiveFigure:
    """Return a static scatter plot of the training rows and of the test rows, by class.

    Parameters
    ----------
    train, test : Dataset

    Returns
    -------
    LiveFigure

    Raises
    ------
    ValueError
        Unless each part has two features and both classes.
    """
    _check_parts(train, test)
    live = LiveFigure(_("The training rows and the test rows, plotted by class."), "AB")
    for name, title, part in [("A", _("Training rows"), train), ("B", _("Test rows"), test)]:
        ax = add_feature_panel(live, name, part, title=title)
        markers = scatter_classes(ax, part.X[:, 0], part.X[:, 1], part.y)
    live.add_legend(*markers)
    return live


def experiment(
    train: Dataset, test: Dataset, start: ArrayLike, *, all_controls: bool = False
) -> LiveFigure:
    """Return a live figure of θ ← (1 − ηλ)θ + ηX̃ᵀ(y − p), with train and test scores.

    Parameters
    ----------
    train, test : Dataset
        Each has two features and both classes.
    start : array_like of shape (3,)
    all_controls : bool
        Whether to add to `eta`, `lam` and `steps` the switch `penalize_intercept`, and the
        starting weights `w1` and `w2`, which a click on the contours also sets.

    Returns
    -------
    LiveFigure

    Raises
    ------
    ValueError
        If a part lacks two features or both classes, or `start` has the wrong shape.
    """
    _check_parts(train, test)
    start_theta = check_start(start, 2)
    sliders = _make_experiment_sliders(train)
    weights, b_range = _find_contour_ranges(train, start_theta, sliders["lam"])
    start_sliders = make_start_sliders(weights, start_theta)
    if all_controls:
        switch = Slider.make_choice(
            _("intercept"), {_("not penalised"): 0, _("penalised"): 1}, value=1
        )
        sliders["penalize_intercept"] = switch.highlighting(0, 1)
        sliders |= start_sliders
    live = LiveFigure(
        _(
            "The whole experiment: the boundary, the path over the loss contours, and the loss, "
            "accuracy and AUC on training and test rows at each step."
        ),
        "ABC;ABD;ABE",
        height=3.7,
        **sliders,
    )
    boundary = Boundary(
        add_feature_panel(live, "A", train, title=_("Training rows")), train, size=3
    )
    contour_panel = LossContourPanel(live, "B", train, weights, b_range)
    if all_controls:
        live.handle_pointer(contour_panel.ax)(select_start)
    xlim = (-5, MAX_STEPS + 5)
    score_axis: dict[str, Any] = {"xlim": xlim, "ylim": (0, 1.05), "yticks": (0, 0.5, 1)}
    curve_pairs = [
        CurvePair(live.panel("C", ylabel=_("log loss"), xlim=xlim, ylim=(0, 1.3), xticklabels=())),
        CurvePair(live.panel("D", ylabel=_("accuracy"), xticklabels=(), **score_axis)),
        CurvePair(live.panel("E", ylabel="AUC", xlabel=_("step"), **score_axis)),
    ]
    path = contour_panel.path
    live.add_legend(*boundary.dots, path.path, path.optimum, path.end, *curve_pairs[0].lines)

    def compute_scores(thetas: Array) -> Array:
        """Return shape (3 scores, 2 parts, len(thetas))."""
        curves = [lrkit.learning_curves(thetas, part.X, part.y) for part in (train, test)]
        return np.stack(curves, axis=1)

    @lru_cache(maxsize=1)  # an objective holds a copy of the data, so the runs do not keep one
    def make_objective(lam: float, penalize_intercept: bool) -> Objective:
        return Objective(train.X, train.y, lam, penalize_intercept)

    @lru_cache(maxsize=128)
    def run_descent(
        eta: float, steps: int, start: tuple[float, ...], **penalty: Any
    ) -> tuple[Array, IntegerArray, Array]:
        thetas = run_fast_descent(make_objective(**penalty), np.array(start), eta, steps).thetas
        plotted_steps = select_plotted_steps(thetas)
        return thetas, plotted_steps, compute_scores(thetas[plotted_steps])

    curve_artists = [artist for pair in curve_pairs for artist in pair.artists]

    @live.moves(*boundary.artists, *contour_panel.artists, *curve_artists)
    def update_figure(
        eta: float,
        lam: float,
        steps: int,
        penalize_intercept: int = 1,
        w1: float = start_theta[0],
        w2: float = start_theta[1],
    ) -> str:
        penalty: dict[str, Any] = {"lam": lam, "penalize_intercept": bool(penalize_intercept)}
        if (w1, w2) == (start_sliders["w1"].value, start_sliders["w2"].value):
            w1, w2 = start_theta[:2]  # the sliders show these rounded
        thetas, plotted_steps, scores = run_descent(
            eta=eta, steps=round_up_steps(steps), start=(w1, w2, start_theta[2]), **penalty
        )
        trace = lrkit.Trace(thetas, eta, make_objective(**penalty)).after(steps)
        last_step = len(trace.thetas) - 1  # fewer than `steps` if θ diverged
        is_shown = plotted_steps <= last_step
        plotted_steps, scores = plotted_steps[is_shown], scores[..., is_shown]
        if plotted_steps[-1] < last_step:
            plotted_steps = np.append(plotted_steps, last_step)
            scores = np.dstack([scores, compute_scores(trace.thetas[-1:])])
        for pair, curves in zip(curve_pairs, scores, strict=True):
            pair.set_data(plotted_steps, curves)
        boundary.set_data(lrkit.logits(trace.theta, boundary.points))
        limits = contour_panel.set_data(trace.thetas, **penalty)
        loss, accuracy, auc = scores[:, 1, -1]
        test_scores = _("test: log loss {loss}, accuracy {accuracy:.3f}, AUC {auc:.3f}").format(
            loss=format_number(loss, "#.3g"), accuracy=accuracy, auc=auc
        )
        position = f"{format_theta(trace.theta)}     {test_scores}"
        return "\n".join([format_step_limits(limits), position, format_status(trace.status)])

    return live


class CurvePair:
    """One score against the step number, on the training rows and on the test rows."""

    def __init__(self, ax: Axes) -> None:
        self.ax = ax
        self.lines = [
            add_empty_line(ax, label=_("train"), **TRAIN_STYLE, **END_MARKER_STYLE),
            add_empty_line(ax, label=_("test"), **HELD_OUT_STYLE, **END_MARKER_STYLE),
        ]
        self.out_of_range = add_out_of_range_label(ax, _("out of range"))
        self.artists = [*self.lines, self.out_of_range]

    def set_data(self, steps: ArrayLike, curves: Array) -> None:
        """Draw `curves`, shape (2, len(steps)): the training scores, then the test scores."""
        for line, curve in zip(self.lines, curves, strict=True):
            line.set_data(steps, curve.clip(-10, 10))
        self.out_of_range.set_visible(bool(curves[:, -1].max() > self.ax.get_ylim()[1]))


def _list_step_stops(max_steps: int) -> tuple[int, ...]:
    """Return round step counts that grow about geometrically, as `approximate_descent` needs."""
    powers = range(len(str(max_steps)))
    counts = [*range(1, 10), *(mantissa * 10**p for p in powers for mantissa in STOP_MANTISSAS)]
    return (*(count for count in counts if count < max_steps), max_steps)


def _check_parts(train: Dataset, test: Dataset) -> None:
    for name, part in [("train", train), ("test", test)]:
        if (feature_count := np.size(part.X) // len(part.X)) != 2:
            message = _(
                "This figure plots 2 features, but {name}.X has {count}. Select two columns, as in "
                "lrkit.read_table(path, target='label', features=['height', 'mass'])."
            )
            raise ValueError(message.format(name=name, count=feature_count))
        if len(np.unique(part.y)) < 2:
            message = _(
                "{name}.y contains only class {label:g}. If the file is sorted by class, use "
                "lrkit.split, which shuffles, in place of lrkit.split_in_order."
            )
            raise ValueError(message.format(name=name, label=part.y[0]))


def _make_experiment_sliders(train: Dataset) -> dict[str, Any]:
    """Return `eta`, which reaches a safe value, `lam`, which is 0 only if J then has a minimum."""
    safe_eta = lrkit.step_limits(train.X, train.y, np.zeros(3)).safe
    min_eta = min(0.0001, 10 ** np.floor(np.log10(safe_eta / 10)).item())
    try:
        lrkit.fit(train.X, train.y)
    except NoBestFitError:
        has_optimum = False
    else:
        has_optimum = True
    return {
        "eta": Slider.log("η", min_eta, 0.2, value=0.002).highlighting(0.0001, 0.002, 0.01, 0.03),
        "lam": Slider.log("λ", 0.01, 300, value=1, zero=has_optimum).highlighting(1, 10, 100, 300),
        "steps": Slider.make_linear(_("steps"), 0, MAX_STEPS, step=1, value=250)
        .highlighting(0, 1, 5, 20, 249, 250)
        .add_play_button(),
    }


def _find_contour_ranges(
    train: Dataset, start: Array, lam_slider: Slider
) -> tuple[Array, tuple[float, float]]:
    """Return a weight grid and an intercept range that contain the optimum for every λ."""
    optima = [
        lrkit.fit(train.X, train.y, lam=lam, penalize_intercept=penalize_intercept).theta
        for lam in (*lam_slider.values[::10], lam_slider.values[-1])
        for penalize_intercept in (False, True)
    ]
    intercepts = [optimum[-1] for optimum in optima]
    return make_weight_grid(start, *optima), (min(intercepts) - 0.1, max(intercepts) + 0.1)
