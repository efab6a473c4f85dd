"""Figures for chapter 10: softmax regression."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import Colormap, LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

import lrkit
from lrkit._internal.i18n import _
from lrkit._internal.typing import Array
from lrkit.core.descent import run_descent
from lrkit.core.proximal import apply_soft_threshold
from lrkit.core.softmax import SoftmaxObjective
from lrkit.datasets import Dataset
from lrkit.figures.components.artists import add_empty_line, add_out_of_range_label
from lrkit.figures.components.descent import round_up_steps
from lrkit.figures.components.handwriting import rasterize_strokes, shift_images
from lrkit.figures.components.panels import add_feature_panel
from lrkit.figures.components.regions import DecisionRegions, predict_classes
from lrkit.figures.live.figure import LiveFigure, PointerEvent
from lrkit.figures.live.sliders import Slider
from lrkit.figures.live.style import BLACK, BLUE, GRAY, GREEN, LIGHT_GRAY, ORANGE, RED
from lrkit.fitting.batch import compute_batch_softmax_losses
from lrkit.fitting.multinomial import MultinomialModel

MAX_STEPS = 200
SPECIES_COLORS = (BLUE, ORANGE, GREEN)
DIGIT_PENALTIES = (0.1, 0.3, 1, 3, 10, 30, 100)
L2, L1 = 0, 1
INK_COLORMAP = LinearSegmentedColormap.from_list("ink", ["#F4F4F4", BLACK])
WEIGHT_COLORMAP = LinearSegmentedColormap.from_list("weight", [BLUE, "white", RED])


def get_species_names() -> tuple[str, ...]:
    return _("Adelie"), _("Chinstrap"), _("Gentoo")


def scatter_species(ax: Axes, data: Dataset, size: float) -> list[Line2D]:
    lines = []
    for index, name in enumerate(get_species_names()):
        points, color = data.X[data.y == index].T, SPECIES_COLORS[index]
        lines += ax.plot(*points, "o^s"[index], color=color, markersize=size, mew=0, label=name)
    return lines


def add_pixel_grid(ax: Axes, shape: tuple[int, ...], colormap: Colormap, vmin: float) -> QuadMesh:
    """Add an empty image with values from `vmin` to 1. A mesh redraws faster than `imshow`."""
    ax.set(xlim=(0, shape[1]), ylim=(shape[0], 0), xticks=(), yticks=(), aspect="equal")
    ax.spines[:].set_visible(False)
    return ax.pcolormesh(np.full(shape, np.nan), cmap=colormap, vmin=vmin, vmax=1)


def tile_images(images: Array) -> Array:
    """Arrange shape (rows, columns, 64) as one image, with NaN above and right of each tile."""
    row_count, column_count = images.shape[:2]
    tiles = np.full((row_count, 10, column_count, 9), np.nan)
    tiles[:, 2:, :, :8] = images.reshape(row_count, column_count, 8, 8).swapaxes(1, 2)
    return tiles.reshape(10 * row_count, 9 * column_count)[:, :-1]


def label_tiles(ax: Axes, column_count: int) -> None:
    for digit in range(10):
        row, column = divmod(digit, column_count)
        ax.text(9 * column + 4, 10 * row + 1.8, str(digit), ha="center", va="bottom", color=BLACK)


def plot_species() -> LiveFigure:
    """Scatter the three penguin species by bill length and depth.

    Returns
    -------
    LiveFigure
    """
    live = LiveFigure(_("Three species of penguin form three clusters that overlap a little."))
    data = lrkit.datasets.load_penguin_species()
    ax = add_feature_panel(
        live, "A", data, xlabel=_("bill length (mm)"), ylabel=_("bill depth (mm)")
    )
    scatter_species(ax, data, size=5)
    live.add_legend()
    return live


def plot_regions() -> LiveFigure:
    """Show the decision regions and the loss during gradient descent on the penguins.

    Returns
    -------
    LiveFigure
    """
    live = LiveFigure(
        _("Three decision regions with straight boundaries, and the loss at each step."),
        "AB",
        height=3.5,
        eta=Slider.log("η", 0.0001, 0.1, value=0.002).highlighting(0.0001, 0.002, 0.01, 0.1),
        lam=Slider.log("λ", 0.1, 400, value=1, zero=True).highlighting(0, 1, 30, 100, 400),
        steps=Slider.make_linear(_("steps"), 0, MAX_STEPS, step=1, value=30)
        .highlighting(0, 1, 5, 30, 199, 200)
        .add_play_button(),
    )
    raw = lrkit.datasets.load_penguin_species()
    data = Dataset(lrkit.Scaler(raw.X).transform(raw.X), raw.y)
    left = add_feature_panel(
        live, "A", data, xlabel=_("bill length (standardised)"), ylabel=_("bill depth")
    )
    left.set_title(_("Deeper tint: p > 0.9"))
    scatter_species(left, data, size=3.2)
    regions = DecisionRegions(left, SPECIES_COLORS)
    right = live.panel(
        "B", xlabel=_("step"), ylabel=_("Loss J"), yscale="log", xlim=(-4, MAX_STEPS + 4)
    )
    right.set(ylim=(15, 3000), yticks=(20, 100, 500, 2500))
    curve = add_empty_line(
        right, color=RED, linewidth=1.2, marker="D", markevery=[-1], markersize=5, gid="loss"
    )
    minimum = add_empty_line(right, ":", color=GRAY, label=_("lowest possible J"))
    out_of_range_label = add_out_of_range_label(right, _("out of range"))
    live.add_legend()

    @cache
    def compute_minimum_loss(lam: float) -> float:
        optimum = lrkit.fit_multinomial(data.X, data.y, lam=lam).theta
        return SoftmaxObjective(data.X, data.y, lam).compute_loss(optimum)

    @lru_cache(maxsize=128)
    def compute_trajectory(eta: float, lam: float, steps: int) -> tuple[Array, Array]:
        objective = SoftmaxObjective(data.X, data.y, lam)
        thetas = run_descent(
            lambda theta: objective.compute_gradient(theta.reshape(3, 3)).ravel(),
            np.zeros(9),
            eta,
            steps,
        ).reshape(-1, 3, 3)
        return thetas, compute_batch_softmax_losses(objective, thetas)

    @live.moves(*regions.artists, minimum, curve, out_of_range_label)
    def update_figure(eta: float, lam: float, steps: int) -> str:
        thetas, losses = compute_trajectory(eta, lam, round_up_steps(steps))
        thetas, losses = thetas[: steps + 1], losses[: steps + 1]
        regions.set_data(regions.design @ thetas[-1])
        curve.set_data(np.arange(len(losses)), losses)
        minimum.set_data([0, MAX_STEPS], [compute_minimum_loss(lam)] * 2)
        out_of_range_label.set_visible(losses[-1] > right.get_ylim()[1])
        predictions = predict_classes(thetas[-1], data.X)
        counts = zip(get_species_names(), np.bincount(predictions, minlength=3), strict=True)
        readout = _("J = {loss:.4g}     accuracy {accuracy:.3f}\npredicted: {counts}").format(
            loss=losses[-1],
            accuracy=np.mean(predictions == data.y),
            counts="     ".join(f"{name} {count}" for name, count in counts),
        )
        return _("ηλ > 2: θ diverges") + f"     {readout}" if eta * lam > 2 else readout

    return live


def plot_digits(data: Dataset) -> LiveFigure:
    """Show the first two images of each digit.

    Parameters
    ----------
    data : Dataset
        `X` has shape (n, 64), with pixels from 0 to 1. Each digit occurs at least twice in `y`.

    Returns
    -------
    LiveFigure
    """
    live = LiveFigure(_("Two handwritten examples of each digit, 8 by 8 pixels."), height=2.1)
    mosaic = tile_images(np.stack([data.X[data.y == digit][:2] for digit in range(10)], axis=1))
    add_pixel_grid(live.panel(), mosaic.shape, INK_COLORMAP, vmin=0).set_array(mosaic)
    label_tiles(live.panels["A"], column_count=10)
    return live


def plot_shrinkage() -> LiveFigure:
    """Compare what each penalty does to a weight in one step, at ηλ = 0.4.

    Returns
    -------
    LiveFigure
    """
    live = LiveFigure(
        _("L2 multiplies a weight by a constant. L1 subtracts a constant, and stops at zero."),
        "AB",
        height=2.7,
    )
    w = np.linspace(-1.2, 1.2, 121)
    results = {
        _("L2: weight decay"): 0.6 * w,
        _("L1: soft thresholding"): apply_soft_threshold(w, 0.4),
    }
    for name, (title, result) in zip("AB", results.items(), strict=True):
        ax = live.panel(name, title=title, xlabel=_("weight before"), ylabel=_("weight after"))
        ax.set(xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), xticks=(-1, -0.4, 0, 0.4, 1), yticks=(-1, 0, 1))
        ax.axhline(0, color=LIGHT_GRAY, linewidth=0.8)
        lines = ax.plot(w, w, ":", color=GRAY, label=_("no penalty"))
        lines += ax.plot(w, result, color=RED, linewidth=2.2, label="ηλ = 0.4")
    live.add_legend(*lines)
    return live


def fit_digits(train: Dataset, penalty: int, lam: float, start: Array | None = None) -> Array:
    if penalty == L1:
        return lrkit.fit_l1(train.X, train.y, lam=lam, start=start, tolerance=1e-5)
    return lrkit.fit_multinomial(train.X, train.y, lam=lam).theta


def fit_penalty_paths(train: Dataset) -> dict[tuple[int, float], Array]:
    """Return Θ for each (penalty, λ), so that moving a slider needs no fit."""
    thetas, start = {}, None
    for lam in reversed(DIGIT_PENALTIES):  # each L1 fit starts from the sparser one before it
        thetas[L1, lam] = start = fit_digits(train, L1, lam, start)
        thetas[L2, lam] = fit_digits(train, L2, lam)
    return thetas


def plot_weights(train: Dataset, test: Dataset) -> LiveFigure:
    """Show each digit's weights as an image, under an L2 or an L1 penalty.

    Parameters
    ----------
    train, test : Dataset
        Digit images, with `X` of shape (n, 64). The fits use `train`, and the accuracy `test`.

    Returns
    -------
    LiveFigure
        Its sliders are `lam` and `penalty`.
    """
    live = LiveFigure(
        _("The 64 weights of each digit as an image. Orange is positive, blue negative."),
        height=3.7,
        lam=Slider("λ", DIGIT_PENALTIES, 1).highlighting(*DIGIT_PENALTIES),
        penalty=Slider.make_choice(_("penalty"), {"L2": L2, "L1": L1}, value=L2),
    )
    thetas = fit_penalty_paths(train)
    ax = live.panel()
    mesh = add_pixel_grid(ax, (20, 44), WEIGHT_COLORMAP.with_extremes(under=LIGHT_GRAY), vmin=-1)
    label_tiles(ax, column_count=5)
    keys = {_("for the digit"): RED, _("against it"): BLUE, _("exactly 0"): LIGHT_GRAY}
    for label, color in keys.items():
        add_empty_line(ax, "s", color=color, markersize=9, label=label)
    live.add_legend()

    square = np.array([(0, 2), (8, 2), (8, 10), (0, 10), (0, 2), (np.nan, np.nan)])
    corners = np.vstack([square + (9 * column, 10 * row) for row, column in np.ndindex(2, 5)])
    outlines = ax.plot(*corners.T, color=GRAY, linewidth=0.7, clip_on=False)

    @live.moves(mesh, *outlines)
    def update_figure(lam: float, penalty: int) -> str:
        if (penalty, lam) not in thetas:  # a typed λ can lie between the slider's stops
            thetas[penalty, lam] = fit_digits(train, penalty, lam)
        theta = thetas[penalty, lam]
        W, max_weight = theta[:-1], np.abs(theta[:-1]).max()
        colors = np.where(W == 0, -2, W / (max_weight or 1))  # below vmin selects the gray
        mesh.set_array(tile_images(colors.T.reshape(2, 5, 64)))
        predictions = predict_classes(theta, test.X)
        return _(
            "non-zero weights: {count} of 640     deepest colour: |w| = {weight:.2f}     "
            "test accuracy {accuracy:.3f}"
        ).format(
            count=np.count_nonzero(W), weight=max_weight, accuracy=np.mean(predictions == test.y)
        )

    return live


def plot_drawing_pad(model: MultinomialModel, test: Dataset) -> LiveFigure:
    """Show the ten probabilities of a drawn digit, or of a test image while the pad is empty.

    Parameters
    ----------
    model : MultinomialModel
        Fitted on 64 pixels and the ten digits.
    test : Dataset
        `X` has shape (n, 64), with n ≥ 30.

    Returns
    -------
    LiveFigure
        Its sliders are `index`, which selects the test image, and `shift`, in pixels.
    """
    live = LiveFigure(
        _("A drawing pad, the 8 by 8 image that the model receives, and its ten probabilities."),
        "ABC",
        height=3.0,
        index=Slider.make_linear(_("test image"), 0, 29, step=1, value=0).highlighting(*range(10)),
        shift=Slider.make_linear(_("shift right"), -2, 2, step=1, value=0).highlighting(
            -2, -1, 0, 1, 2
        ),
    )
    pad = live.panel("A", title=_("Draw here"), xlim=(0, 1), ylim=(1, 0), aspect="equal")
    pad.set(xticks=(), yticks=())
    pad.spines[:].set(visible=True, color=GRAY)
    pen = add_empty_line(pad, "o-", linewidth=9, markersize=9, mew=0, gid="strokes")
    # Text is slow to draw, so the prompt is in the background and a patch hides it.
    pad.text(0.5, 0.5, _("Drag to draw.\nReset clears."), ha="center", color=GRAY)
    prompt_cover = pad.add_artist(Rectangle((0.02, 0.2), 0.96, 0.5, color="white"))
    mesh = add_pixel_grid(live.panel("B", title=_("The model's input")), (8, 8), INK_COLORMAP, 0)
    chart = live.panel("C", title=_("Probability"), xlim=(-0.6, 9.6), ylim=(0, 1), xticks=range(10))
    bars = chart.bar(range(10), 0, color=BLUE, label="probabilities")
    test_images = test.X.reshape(-1, 8, 8)
    strokes: list[list[tuple[float, float]]] = []
    state: dict[str, Any] = {"index": None}  # the test image that the strokes replace

    @cache
    def compute_shifted_accuracy(shift: int) -> float:
        predictions = model.predict(shift_images(test_images, shift).reshape(-1, 64))
        return float(np.mean(predictions == test.y))

    @live.handle_pointer(pad)
    def extend_stroke(event: PointerEvent) -> None:
        state["index"] = event.values["index"]
        if event.kind == "press" or not strokes:
            strokes.append([])
        strokes[-1].append((event.x, event.y))

    live.handle_reset(strokes.clear)

    @live.moves(prompt_cover, pen, mesh, *bars)
    def update_figure(index: int, shift: int) -> str:
        if index != state["index"]:
            strokes.clear()
        vertices = [point for stroke in strokes for point in (*stroke, (np.nan, np.nan))]
        pen.set_data(*np.reshape(vertices, (-1, 2)).T)
        prompt_cover.set_visible(bool(strokes))
        image = shift_images(rasterize_strokes(strokes) if strokes else test_images[index], shift)
        mesh.set_array(image)
        probabilities = model.predict_proba(image.reshape(1, 64))[0]
        for bar, probability in zip(bars, probabilities, strict=True):
            bar.set_height(probability)
        return _(
            "{source}     prediction: {digit}, with p = {p:.2f}\n"
            "accuracy on all test images at this shift: {accuracy:.3f}"
        ).format(
            source=_("your drawing") if strokes else _("label: {y}").format(y=test.y[index]),
            digit=probabilities.argmax(),
            p=probabilities.max(),
            accuracy=compute_shifted_accuracy(shift),
        )

    return live
