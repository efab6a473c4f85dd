import numpy as np
import pytest
from matplotlib.collections import QuadMesh
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

import lrkit
from lrkit.core.softmax import SoftmaxObjective
from lrkit.figures import chapter10 as figures
from lrkit.figures.components.handwriting import rasterize_strokes
from lrkit.fitting.batch import compute_batch_softmax_losses


@pytest.fixture(scope="module")
def digits():
    data = lrkit.datasets.load_digits()
    images = lrkit.Dataset(data.X / 16, data.y)
    order = np.random.default_rng(0).permutation(len(data.y))
    return images.rows(order[:1300]), images.rows(order[1300:])


@pytest.fixture(scope="module")
def model(digits):
    return lrkit.fit_multinomial(digits[0], lam=1)


@pytest.fixture(scope="module")
def weight_figure(digits):
    return figures.plot_weights(*digits)


def find_artist(live, gid):
    (artist,) = live.figure.findobj(lambda artist: artist.get_gid() == gid)
    return artist


def get_pixels(live):
    (mesh,) = live.figure.findobj(QuadMesh)
    return np.asarray(mesh.get_array())


def get_tile(live, digit):
    row, column = divmod(digit, 5)
    return get_pixels(live)[10 * row + 2 : 10 * row + 10, 9 * column : 9 * column + 8].ravel()


def make_arc(x, y, width, height, start_degrees, end_degrees):
    angles = np.radians(np.linspace(start_degrees, end_degrees, 12))
    return list(zip(x + width * np.cos(angles), y - height * np.sin(angles), strict=True))


STROKES = {
    0: [make_arc(0.5, 0.5, 0.3, 0.5, 0, 360)],
    1: [[(0.5, 0), (0.5, 1)]],
    2: [[*make_arc(0.5, 0.25, 0.28, 0.25, 170, -40), (0.2, 1), (0.85, 1)]],
    3: [make_arc(0.45, 0.25, 0.28, 0.25, 150, -90) + make_arc(0.45, 0.75, 0.32, 0.25, 90, -150)],
    4: [[(0.6, 0), (0.15, 0.65), (0.85, 0.65)], [(0.65, 0), (0.65, 1)]],
    5: [[(0.8, 0), (0.25, 0), (0.22, 0.45), *make_arc(0.45, 0.7, 0.32, 0.3, 120, -140)]],
    6: [make_arc(0.65, 0.65, 0.45, 0.65, 90, 180) + make_arc(0.5, 0.73, 0.3, 0.27, 180, 520)],
    7: [[(0.15, 0), (0.85, 0), (0.4, 1)]],
    8: [make_arc(0.5, 0.24, 0.25, 0.24, 0, 360), make_arc(0.5, 0.74, 0.3, 0.26, 0, 360)],
    9: [[*make_arc(0.5, 0.27, 0.28, 0.27, 0, 360), (0.7, 1)]],
}


def send_strokes(live, strokes):
    for stroke in strokes:
        for index, point in enumerate(stroke):
            live.send_pointer_event("A", "move" if index else "press", *point)


def test_regions_and_loss_match_independent_descent():
    data = lrkit.datasets.load_penguin_species()
    design = lrkit.add_intercept((data.X - data.X.mean(axis=0)) / data.X.std(axis=0))
    theta = np.zeros((3, 3))
    for _ in range(30):
        gradient = design.T @ (special.softmax(design @ theta, axis=1) - np.eye(3)[data.y])
        theta -= 0.002 * (gradient + [[30], [30], [0]] * theta)
    live, logits = figures.plot_regions(), design @ theta
    live.render_frame(lam=30)
    loss = (
        15 * (theta[:-1] ** 2).sum() - special.log_softmax(logits, axis=1)[range(342), data.y].sum()
    )
    assert find_artist(live, "loss").get_ydata()[-1] == pytest.approx(loss)
    for index in range(3):
        is_inside = find_artist(live, f"region {index}").get_path().contains_points(design[:, :2])
        assert_array_equal(is_inside, logits.argmax(axis=1) == index)


@pytest.mark.parametrize(("lam", "count"), [(100, 35), (400, 0)])
def test_chinstrap_counts_match_lesson(lam, count):
    assert f"Chinstrap {count} " in figures.plot_regions().render_frame(lam=lam, steps=200)[1]


def test_readout_reports_divergence():
    live = figures.plot_regions()
    assert "diverges" in live.render_frame(eta=0.01, lam=400)[1]
    assert "diverges" not in live.render_frame(eta=0.01, lam=100)[1]


def test_weight_tiles_show_each_digits_column(weight_figure, model):
    weight_figure.render_frame()
    for digit, weights in enumerate(model.coef.T / np.abs(model.coef).max()):
        assert_allclose(get_tile(weight_figure, digit), np.where(weights, weights, -2), atol=1e-6)


def test_l1_tiles_mark_exact_zeros(weight_figure, digits):
    readout = weight_figure.render_frame(penalty=figures.L1)[1]
    expected = lrkit.fit_l1(digits[0].X, digits[0].y, lam=1)[:-1].T == 0
    assert_array_equal([get_tile(weight_figure, digit) == -2 for digit in range(10)], expected)
    assert "159 of 640" in readout and "accuracy 0.978" in readout


def test_typed_penalty_between_stops_is_fitted(weight_figure, digits):
    count = np.count_nonzero(lrkit.fit_l1(digits[0].X, digits[0].y, lam=20)[:-1])
    assert f": {count} of 640" in weight_figure.render_frame(lam=20, penalty=figures.L1)[1]


def test_largest_penalty_matches_lesson(weight_figure):
    assert "accuracy 0.915" in weight_figure.render_frame(lam=100)[1]
    assert ": 0 of 640" in weight_figure.render_frame(lam=100, penalty=figures.L1)[1]


def test_bars_show_probabilities_of_shifted_test_image(model, digits):
    live = figures.plot_drawing_pad(model, digits[1])
    readout = live.render_frame(index=4, shift=1)[1]
    expected = np.c_[np.zeros(8), digits[1].X[4].reshape(8, 8)[:, :-1]]
    assert_array_equal(get_pixels(live), expected)
    (bars,) = (bars for bars in live.panels["C"].containers if bars.get_label() == "probabilities")
    assert_allclose([bar.get_height() for bar in bars], model.predict_proba([expected.ravel()])[0])
    assert "0.421" in readout


def test_drawn_digits_are_recognized(model, digits):
    live = figures.plot_drawing_pad(model, digits[1])
    for digit, strokes in STROKES.items():
        live.send_reset_event()
        send_strokes(live, strokes)
        assert f"your drawing     prediction: {digit}," in live.render_frame()[1]


def test_reset_and_test_image_slider_clear_drawing(model, digits):
    live = figures.plot_drawing_pad(model, digits[1])
    expected = live.render_frame()
    for clear_drawing in (live.send_reset_event, lambda: live.render_frame(index=1)):
        send_strokes(live, STROKES[7])
        assert "your drawing" in live.render_frame(shift=1)[1]
        clear_drawing()
        assert live.render_frame() == expected


def test_rasterization_ignores_position_and_size():
    small = [(np.array(stroke) / 4 + [0.7, 0.1]).tolist() for stroke in STROKES[4]]
    assert_allclose(rasterize_strokes(small), rasterize_strokes(STROKES[4]), atol=0.07)


@pytest.mark.parametrize("stroke", [[(0.5, 0.5)], [(0, 0.5), (1, 0.5)]])
def test_stroke_with_zero_height_stays_centered(stroke):
    image = rasterize_strokes([stroke])
    assert 0 < image.sum() == image[3:5].sum()


@pytest.mark.parametrize("scale", [0, 1, 1e100])
def test_batch_softmax_losses_match_the_objective(scale):
    data = lrkit.datasets.load_penguin_species()
    objective = SoftmaxObjective(data.X, data.y, lam=3)
    thetas = scale * np.random.default_rng(0).normal(size=(40, 3, 3))
    expected = [objective.compute_loss(theta) for theta in thetas]
    assert compute_batch_softmax_losses(objective, thetas) == pytest.approx(expected)
