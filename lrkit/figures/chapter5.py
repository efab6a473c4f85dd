"""Figures for chapter 5: judging a classifier."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

import lrkit
from lrkit._internal.i18n import _
from lrkit._internal.typing import Array, IntegerArray
from lrkit.datasets import Dataset
from lrkit.figures import LiveFigure, PointerEvent, Slider
from lrkit.figures.components.artists import add_empty_line, scatter_classes, truncate_path
from lrkit.figures.components.panels import add_feature_panel
from lrkit.figures.live.style import BLACK, CLASS_COLORS, GRAY, GREEN, LIGHT_GRAY, RED

THRESHOLDS = tuple(i / 100 for i in range(101))
SMALL_THRESHOLDS = (0.001, 0.002, 0.003, 0.005, 0.007, 0.015)  # extra stops for a logit axis
MARKED_THRESHOLD = 0.1
MIN_BIN_ROW_COUNT = 20  # with fewer rows, sampling noise dominates a bin's mean y


def pumps(X: Array, y: Array) -> LiveFigure:
    """Plot the pumps by class.

    Parameters
    ----------
    X : ndarray of shape (n, 2)
        Vibration and heat.
    y : ndarray of shape (n,)

    Returns
    -------
    LiveFigure
    """
    live = LiveFigure(
        _("Pumps by vibration and heat. The few that failed lie among many healthy ones."),
        height=3.4,
    )
    ax = add_feature_panel(live, "A", Dataset(X, y), xlabel=_("vibration"), ylabel=_("heat"))
    names = (_("healthy (y = 0)"), _("failed (y = 1)"))
    negative_markers, positive_markers = scatter_classes(ax, X[:, 0], X[:, 1], y, names=names)
    negative_markers.set_alpha(0.5)
    positive_markers.set(markersize=6.5, markeredgecolor=BLACK, markeredgewidth=0.4)
    live.add_legend()
    return live


def threshold(y: Array, p: Array) -> LiveFigure:
    """Plot the rule p ≥ t on the class histograms, the confusion matrix and the ROC curve.

    Parameters
    ----------
    y, p : ndarray of shape (n,)
        Labels, and probabilities of class 1.

    Returns
    -------
    LiveFigure
        With the slider `t`, which a drag on the histograms also sets.
    """
    stops = tuple(sorted(THRESHOLDS + SMALL_THRESHOLDS))
    live = LiveFigure(
        _("A threshold cuts two histograms, and sets a confusion matrix and a ROC point."),
        "AAABBCC",
        t=Slider(_("threshold t"), stops, 0.5).highlighting(
            0, 0.002, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9, 1
        ),
    )
    histogram_ax = _add_histogram_panel(live, "A", y, p)
    positive_region = histogram_ax.axvspan(
        0.5, 0.9, color=RED, alpha=0.1, linewidth=0, label=_("alarm: p ≥ t")
    )
    threshold_line = histogram_ax.axvline(0.5, color=RED, linewidth=2, gid="threshold")
    matrix = _ConfusionMatrixPanel(live, "B")
    roc_ax = _add_roc_panel(live, "C")
    roc_ax.plot(*lrkit.roc_curve(y, p)[:2], color=BLACK)
    roc_marker = add_empty_line(
        roc_ax, "o", color=RED, markersize=9, clip_on=False, gid="roc_point"
    )
    live.add_legend()

    @live.moves(positive_region, threshold_line, *matrix.artists, roc_marker)
    def update_artists(t: float) -> str:
        x = np.clip(t, *histogram_ax.get_xlim())
        positive_region.set_bounds(x, 0, histogram_ax.get_xlim()[1] - x, 1)
        threshold_line.set_xdata([x, x])
        y_pred = p >= t
        matrix.set_counts(lrkit.confusion_matrix(y, y_pred))
        fpr, recall = y_pred[y == 0].mean(), lrkit.recall(y, y_pred)
        roc_marker.set_data([fpr], [recall])
        precision = f"{lrkit.precision(y, y_pred):.3f}" if y_pred.any() else _("undefined")
        return _(
            "accuracy = {accuracy:.3f}     precision = {precision}     "
            "recall (TPR) = {recall:.3f}     FPR = {fpr:.3f}"
        ).format(accuracy=lrkit.accuracy(y, y_pred), precision=precision, recall=recall, fpr=fpr)

    @live.handle_pointer(histogram_ax)
    def drag_threshold(event: PointerEvent) -> dict[str, float]:
        return {"t": event.x}

    return live


def plot_precision_recall(y: Array, p: Array) -> LiveFigure:
    """Plot the ROC and precision–recall curves, with each row of class 0 replicated.

    Parameters
    ----------
    y, p : ndarray of shape (n,)
        Labels, and probabilities of class 1.

    Returns
    -------
    LiveFigure
        With the slider `copy_count`.
    """
    live = LiveFigure(
        _("The ROC curve beside the precision–recall curve, as class 0 is replicated."),
        "AB",
        copy_count=Slider.make_linear(_("copies of class 0"), 1, 10, step=1, value=1).highlighting(
            *range(1, 11)
        ),
    )
    roc_ax = _add_roc_panel(live, "A")
    pr_ax = _add_unit_square_panel(
        live, "B", title=_("Precision–recall curve"), xlabel=_("recall"), ylabel=_("precision")
    )
    roc_line, pr_line = add_empty_line(roc_ax, gid="roc"), add_empty_line(pr_ax, gid="pr")
    chance_line = add_empty_line(pr_ax, ":", color=GRAY, label=_("random guessing"))
    roc_marker, pr_marker = (add_empty_line(ax, "o", color=RED) for ax in (roc_ax, pr_ax))
    pr_marker.set_label(_("threshold t = {t}").format(t=MARKED_THRESHOLD))
    live.add_legend()

    @cache
    def compute_curves(copy_count: int) -> tuple[Array, Array, Array, Array, float]:
        repeats = np.where(y == 0, copy_count, 1)
        labels, scores = y.repeat(repeats), p.repeat(repeats)
        precision, recall, thresholds = lrkit.compute_precision_recall_curve(labels, scores)
        fpr = lrkit.roc_curve(labels, scores).fpr[1:]  # index 0 is the threshold ∞
        return fpr, recall, precision, thresholds, float(labels.mean())

    @live.moves(roc_line, pr_line, chance_line, roc_marker, pr_marker)
    def update_artists(copy_count: int) -> str:
        fpr, recall, precision, thresholds, base_rate = compute_curves(copy_count)
        index = np.count_nonzero(thresholds[1:] >= MARKED_THRESHOLD)
        roc_line.set_data(fpr, recall)
        pr_line.set_data(recall, precision)
        chance_line.set_data([0, 1], [base_rate, base_rate])
        roc_marker.set_data([fpr[index]], [recall[index]])
        pr_marker.set_data([recall[index]], [precision[index]])
        return _(
            "base rate = {base_rate:.3f}     precision = {precision:.3f}     "
            "recall = {recall:.3f}     FPR = {fpr:.3f}"
        ).format(
            base_rate=base_rate, precision=precision[index], recall=recall[index], fpr=fpr[index]
        )

    return live


def costs(y: Array, p: Array) -> LiveFigure:
    """Plot FP + cost_fn · FN against the threshold, relative to always predicting class 0.

    Parameters
    ----------
    y, p : ndarray of shape (n,)
        Labels, and probabilities of class 1.

    Returns
    -------
    LiveFigure
        With the slider `cost_fn`.
    """
    live = LiveFigure(
        _("The total cost at each threshold. The formula's threshold lies near the lowest point."),
        height=3.1,
        cost_fn=Slider.make_linear(_("cost of a miss"), 1, 49, step=1, value=9).highlighting(
            1, 2, 3, 4, 6, 9, 14, 19, 29, 49
        ),
    )
    counts = np.array([lrkit.confusion_matrix(y, p >= t) for t in THRESHOLDS])
    ax = live.panel(
        xlabel=_("threshold t"),
        ylabel=_("cost ÷ cost with no alarms"),
        title=_("A false alarm costs 1"),
        xlim=(-0.01, 1.01),
        ylim=(0, 1.5),
    )
    ax.axhline(1, color=GRAY, linestyle=":", label=_("never raise an alarm"))
    cost_curve = add_empty_line(ax, linewidth=2, gid="costs")
    formula_marker = add_empty_line(
        ax, "*", color=GREEN, markersize=18, label=_("t from the formula")
    )
    default_marker = add_empty_line(ax, "s", color=RED, markersize=6, label="t = 0.5")
    live.add_legend()

    @live.moves(cost_curve, formula_marker, default_marker)
    def update_artists(cost_fn: int) -> str:
        cost_matrix, t = np.array([[0, 1], [cost_fn, 0]]), 1 / (1 + cost_fn)
        totals = (counts * cost_matrix).sum(axis=(1, 2))
        formula_cost = (lrkit.confusion_matrix(y, p >= t) * cost_matrix).sum()
        default_cost, baseline_cost = totals[THRESHOLDS.index(0.5)], cost_fn * y.sum()
        cost_curve.set_data(THRESHOLDS, totals / baseline_cost)
        formula_marker.set_data([t], [formula_cost / baseline_cost])
        default_marker.set_data([0.5], [default_cost / baseline_cost])
        return _(
            "the formula's t = {t:.3f} costs {formula_cost}     t = 0.5 costs {default_cost}     "
            "lowest on the curve: {min_cost}"
        ).format(t=t, formula_cost=formula_cost, default_cost=default_cost, min_cost=totals.min())

    return live


def pairs(y: Array, scores: Array) -> LiveFigure:
    """Plot the ROC curve over a grid with one cell for each (class 0, class 1) pair of rows.

    Parameters
    ----------
    y, scores : ndarray of shape (n,)

    Returns
    -------
    LiveFigure
    """
    live = LiveFigure(
        _("A grid with a cell for each pair of rows. Class 1 wins the cells under the ROC curve."),
        height=3.5,
    )
    negatives, positives = (np.sort(scores[y == label])[::-1] for label in (0, 1))
    ax = live.panel(
        xlabel=_("score of the class 0 row"),
        ylabel=_("score of the class 1 row"),
        xlim=(0, 1),
        ylim=(0, 1),
        aspect="equal",
    )
    for axis, class_scores in ((ax.xaxis, negatives), (ax.yaxis, positives)):
        edges = np.linspace(0, 1, len(class_scores) + 1)
        axis.set_ticks((edges[:-1] + edges[1:]) / 2, [f"{score:g}" for score in class_scores])
        axis.set_ticks(edges, minor=True)
    ax.grid(which="minor", color=GRAY)
    ax.tick_params(which="both", length=0)
    for cell_x, negative in zip(ax.get_xticks(), negatives, strict=True):
        for cell_y, positive in zip(ax.get_yticks(), positives, strict=True):
            text = "1" if positive > negative else "½" if positive == negative else "0"
            ax.text(cell_x, cell_y, text, ha="center", va="center", size=13, color=BLACK).set_bbox(
                {"boxstyle": "circle, pad=0.15", "color": "white"}
            )
    roc = lrkit.roc_curve(y, scores)
    ax.plot(roc.fpr, roc.tpr, color=RED, linewidth=3, clip_on=False, label=_("ROC curve"))
    ax.fill_between(roc.fpr, roc.tpr, color=GREEN, alpha=0.25, label=_("area under it"))
    live.add_legend()
    return live


def calibration(y: Array, z: Array) -> LiveFigure:
    """Plot the calibration and ROC curves of the logits stretch · z + shift.

    Parameters
    ----------
    y, z : ndarray of shape (n,)
        Labels and logits.

    Returns
    -------
    LiveFigure
        With the sliders `stretch` and `shift`.
    """
    live = LiveFigure(
        _("The calibration curve and the ROC curve, as the logits are stretched and shifted."),
        "AB",
        height=3.5,
        stretch=Slider.make_linear(_("stretch"), 0.25, 3, step=0.25, value=1).highlighting(
            0.25, 0.5, 1, 1.5, 2, 3
        ),
        shift=Slider.make_linear(_("shift"), -3, 3, step=0.25, value=0).highlighting(*range(-3, 4)),
    )
    calibration_ax = _add_unit_square_panel(
        live,
        "A",
        title=_("Calibration curve"),
        xlabel=_("mean p in the bin"),
        ylabel=_("share of class 1 in the bin"),
    )
    calibration_ax.plot([0, 1], [0, 1], color=GRAY, linestyle=":")
    label = _("bins of {n} rows or more").format(n=MIN_BIN_ROW_COUNT)
    calibration_line = add_empty_line(calibration_ax, "o-", color=GREEN, label=label, gid="bins")
    roc_line = add_empty_line(_add_roc_panel(live, "B"), gid="roc")
    live.add_legend()

    @live.moves(calibration_line, roc_line)
    def update_artists(stretch: float, shift: float) -> str:
        logits = stretch * z + shift
        p = lrkit.sigmoid(logits)
        predicted, observed, row_counts = lrkit.calibration(y, p)
        is_shown = row_counts >= MIN_BIN_ROW_COUNT
        calibration_line.set_data(predicted[is_shown], observed[is_shown])
        roc_line.set_data(*lrkit.roc_curve(y, logits)[:2])
        return _(
            "AUC = {auc:.3f}     log loss = {loss:.3f}     "
            "Brier score = {brier_score:.3f}     mean p = {mean_p:.3f}"
        ).format(
            auc=lrkit.auc(y, logits),
            loss=lrkit.log_loss(y, logits=logits),
            brier_score=lrkit.compute_brier_score(y, p),
            mean_p=p.mean(),
        )

    return live


def plot_leakage(leaky_aucs: Sequence[float], fair_aucs: Sequence[float]) -> LiveFigure:
    """Plot test AUC against the number of selected columns, up to the slider's value.

    Parameters
    ----------
    leaky_aucs, fair_aucs : sequence of float, of length k
        The AUC with 1 to k columns, selected on all rows and on the training rows.

    Returns
    -------
    LiveFigure
        With the slider `column_count`.
    """
    max_count = len(leaky_aucs)
    live = LiveFigure(
        _("Test AUC against the number of selected columns, for leaky and for fair selection."),
        height=3.0,
        column_count=Slider.make_linear(_("selected columns"), 1, max_count, step=1, value=1)
        .highlighting(1, *range(5, max_count, 5), max_count)
        .add_play_button(interpolate=True),
    )
    ax = live.panel(
        xlabel=_("selected columns"),
        ylabel=_("AUC on the test rows"),
        xlim=(0, max_count + 1),
        ylim=(0, 1.03),
    )
    leaky_line = add_empty_line(ax, "s-", color=RED, markevery=[-1], markersize=9, label=_("leaky"))
    fair_line = add_empty_line(ax, "o--", color=GREEN, markevery=[-1], label=_("fair"))
    ax.axhline(0.5, color=GRAY, linestyle=":", label=_("random guessing"))
    live.add_legend()

    @live.moves(leaky_line, fair_line)
    def update_artists(column_count: float) -> str:
        for line, aucs in [(leaky_line, leaky_aucs), (fair_line, fair_aucs)]:
            line.set_data(*truncate_path(list(enumerate(aucs, 1)), column_count - 1).T)
        index = int(column_count) - 1
        return _("leaky AUC = {leaky:.2f}     fair AUC = {fair:.2f}").format(
            leaky=leaky_aucs[index], fair=fair_aucs[index]
        )

    return live


class _ConfusionMatrixPanel:
    """A confusion matrix in which each count is also the area of a square."""

    def __init__(self, live: LiveFigure, name: str) -> None:
        ax = live.panel(
            name,
            title=_("Confusion matrix"),
            xlabel=_("predicted class"),
            ylabel=_("true class"),
            xlim=(-0.5, 1.5),
            ylim=(1.5, -0.5),
            xticks=(0, 1),
            yticks=(0, 1),
        )
        ax.set_box_aspect(1)
        ax.axhline(0.5, color=LIGHT_GRAY, linewidth=1)
        ax.axvline(0.5, color=LIGHT_GRAY, linewidth=1)
        self._squares, self._texts = {}, {}
        for cell, (y, y_pred) in zip(("TN", "FP", "FN", "TP"), np.ndindex(2, 2), strict=True):
            ax.text(y_pred - 0.45, y - 0.45, cell, va="top", color=BLACK)
            square = Rectangle((0, 0), 0, 0, color=CLASS_COLORS[y], alpha=0.4, lw=0, gid=cell)
            ax.add_artist(square)
            self._squares[y, y_pred] = square
            self._texts[y, y_pred] = ax.text(
                y_pred, y + 0.4, "", ha="center", color=BLACK, size=11, gid=f"{cell}_count"
            )
        self.artists = [*self._squares.values(), *self._texts.values()]

    def set_counts(self, counts: IntegerArray) -> None:
        for (y, y_pred), square in self._squares.items():
            side = float(np.sqrt(counts[y, y_pred] / counts.sum()))
            square.set_bounds(y_pred - side / 2, y - side / 2, side, side)
            self._texts[y, y_pred].set_text(str(counts[y, y_pred]))


def _add_histogram_panel(live: LiveFigure, name: str, y: Array, p: Array) -> Axes:
    """Add a normalized histogram of `p` for each class: class 0 upward and class 1 downward."""
    edges = lrkit.sigmoid(np.linspace(-8, 5, 40))
    ax = live.panel(
        name,
        title=_("Probabilities, by true class"),
        xlabel=_("p, on a log-odds scale"),
        ylabel=_("share of its class"),
        xscale="logit",
        xlim=edges[[0, -1]],
        xticks=(0.001, 0.01, 0.1, 0.5, 0.9),
        yticks=(),
    )
    for label, (sign, text) in enumerate([(1, _("class 0 (above)")), (-1, _("class 1 (below)"))]):
        counts = np.histogram(p[y == label].clip(edges[0], edges[-1]), edges)[0]
        heights = sign * counts / counts.sum()
        ax.stairs(heights, edges, fill=True, color=CLASS_COLORS[label], alpha=0.75, label=text)
    ax.set_ylim(ax.get_ylim())
    return ax


def _add_roc_panel(live: LiveFigure, name: str) -> Axes:
    ax = _add_unit_square_panel(
        live,
        name,
        title=_("ROC curve"),
        xlabel=_("false positive rate"),
        ylabel=_("true positive rate"),
    )
    ax.plot([0, 1], [0, 1], color=GRAY, linestyle=":")
    return ax


def _add_unit_square_panel(live: LiveFigure, name: str, **labels: str) -> Axes:
    limits, ticks = (-0.03, 1.03), (0, 0.5, 1)
    ax = live.panel(name, xlim=limits, ylim=limits, xticks=ticks, yticks=ticks, **labels)
    ax.set_box_aspect(1)
    return ax
