import numpy as np
import pytest

import lrkit
from lrkit.figures import chapter6
from lrkit.figures.components.panels import load_centered_flights
from tests.figures.plotted_data import find_artist

PENGUINS = lrkit.datasets.penguins(features=("body_mass_g",))
MASS, GENTOO = PENGUINS.X / 1000 - 4.5, PENGUINS.y
OPTIMIZERS = ("SGD", "full batch", "Newton")


@pytest.fixture(scope="module")
def race():
    return chapter6.race()


@pytest.fixture(scope="module")
def parabola():
    return chapter6.parabola()


def render_optimizers(race, **values):
    """Return the plotted paths and excess losses, each in the order of OPTIMIZERS."""
    race.render_frame(**values)
    return (
        [find_artist(race, f"{name} path").get_xydata() for name in OPTIMIZERS],
        [find_artist(race, name).get_ydata() for name in OPTIMIZERS],
    )


def has_visible_text(ax):
    return any(text.get_visible() for text in ax.texts)


def test_each_plausible_curve_matches_a_point_with_small_excess_loss():
    x, y = load_centered_flights()
    live = chapter6.plausible_curves()
    min_loss = lrkit.loss(lrkit.fit(x, y).theta, x, y)
    thetas = {f"p {i}": theta for i, theta in enumerate(find_artist(live, "thetas").get_xydata())}
    (thetas["optimal p"],) = find_artist(live, "optimum").get_xydata()
    assert len(thetas) == 41
    for gid, theta in thetas.items():
        temperatures, p = find_artist(live, gid).get_data()
        assert p == pytest.approx(lrkit.predict_proba(theta, temperatures - 70))
        assert 0 <= lrkit.loss(theta, x, y) - min_loss < chapter6.MAX_EXCESS_LOSS


@pytest.mark.parametrize("start", [-2, 0, 1, 3])
def test_full_step_ends_at_the_minimum_of_the_parabola(parabola, start):
    parabola.render_frame(start=start)
    p = lrkit.sigmoid(start)
    expected = start - (23 * p - 7) / (23 * p * (1 - p))
    coefficients = np.polyfit(*find_artist(parabola, "parabola").get_data(), deg=2)
    ((end, end_loss),) = find_artist(parabola, "after the step").get_xydata()

    assert end == pytest.approx(expected) == -coefficients[1] / (2 * coefficients[0])
    assert end_loss == pytest.approx(23 * np.logaddexp(0, expected) - 7 * expected)
    assert find_artist(parabola, "start").get_ydata() == pytest.approx(
        np.polyval(coefficients, [start])
    )


def test_halving_turns_a_loss_increase_into_a_decrease(parabola):
    assert "49.12 → 79.44\nJ rose" in parabola.render_frame(start=3)[1]
    assert "49.12 → 29.57\nJ fell" in parabola.render_frame(start=3, halvings=1)[1]


@pytest.mark.parametrize(("x", "expected"), [(2.95, 3), (-12, -4)])
def test_drag_moves_start_to_the_nearest_stop(parabola, x, expected):
    assert parabola.send_pointer_event("A", "press", x, 0)["start"] == expected


@pytest.mark.parametrize(("start", "expected"), [(4, True), (3, False), (-4, True)])
def test_out_of_range_step_is_labeled(parabola, start, expected):
    parabola.render_frame(start=start)
    assert has_visible_text(parabola.panels["A"]) == expected


def test_race_opens_after_one_epoch_with_a_play_button(race):
    assert race.sliders["passes"].has_play_button
    assert [len(path) - 1 for path in render_optimizers(race)[0]] == [19, 1, 1]


@pytest.mark.parametrize("batch_size", chapter6.BATCH_SIZES)
def test_optimizers_read_equal_row_counts_and_share_one_loss(race, batch_size):
    paths, excess_losses = render_optimizers(race, passes=3, batch_size=batch_size)
    min_loss = lrkit.loss(lrkit.fit(MASS, GENTOO).theta, MASS, GENTOO)
    for path, excess, row_count in zip(paths, excess_losses, (batch_size, 342, 342), strict=True):
        assert (len(path) - 1) * row_count == 3 * len(GENTOO)
        assert path[0].tolist() == [0, 0]
        assert excess[-1] == pytest.approx(lrkit.loss(path[-1], MASS, GENTOO) - min_loss)


@pytest.mark.parametrize("batch_size", [10, 172, 341])
def test_epochs_count_rows_when_batch_size_is_not_a_divisor(batch_size):
    paths, excess_losses = render_optimizers(chapter6.race().at(batch_size=batch_size), passes=12)
    assert 0 <= 12 * len(GENTOO) - (len(paths[0]) - 1) * batch_size < batch_size
    assert len(excess_losses[0]) == 13


def test_sgd_leads_for_two_epochs_and_newton_converges_in_six(race):
    excess_losses = np.array(render_optimizers(race, passes=6)[1])
    assert excess_losses[:, 1:].argmin(axis=0).tolist() == [0, 0, 2, 2, 2, 2]
    assert excess_losses[:, 1].round().tolist() == [13, 110, 41]
    assert excess_losses[2, -1] == pytest.approx(chapter6.MIN_PLOTTED_EXCESS_LOSS)


def test_large_eta_lets_full_batch_lead_newton_but_not_sgd(race):
    sgd, full_batch, newton = render_optimizers(race, passes=12, eta=0.05)[1]
    assert (full_batch < newton).any()
    assert sgd[-1] > 100 * full_batch[-1]


def test_sgd_on_all_rows_equals_full_batch_descent(race):
    sgd, full_batch, _ = render_optimizers(race, passes=6, batch_size=342)[0]
    np.testing.assert_allclose(sgd, full_batch, atol=1e-12)


@pytest.mark.parametrize(("eta", "expected"), [(0.2, True), (0.005, False)])
def test_out_of_range_theta_is_labeled(race, eta, expected):
    race.render_frame(eta=eta, passes=1)
    assert has_visible_text(race.panels["A"]) == expected
