"""The data that chapter 4's figures plot, and its experiment on other files."""

import tracemalloc

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score

import lrkit
from lrkit.core.objective import Objective
from lrkit.exercises.chapters import problems
from lrkit.figures import LiveFigure, chapter4
from lrkit.figures.components.long_descent import approximate_descent, run_fast_descent
from tests.figures.descent_helpers import compute_loss, get_points, run_descent
from tools import course

TRAIN, TEST = problems.load_two_class_split()
START = np.random.default_rng(3).standard_normal(3)


@pytest.fixture(scope="module")
def penguins():
    data = lrkit.datasets.penguins()
    return lrkit.Dataset(lrkit.Scaler(data.X).transform(data.X), data.y)


@pytest.fixture(scope="module")
def runaway(penguins):
    trace = lrkit.gradient_descent(penguins.X, penguins.y, eta=0.01, steps=10_000)
    return chapter4.runaway(penguins.X, penguins.y, trace)


@pytest.fixture(scope="module")
def experiment():
    return chapter4.experiment(TRAIN, TEST, START, all_controls=True)


@pytest.mark.parametrize("steps", [1, 300, 777])
def test_runaway_curve_ends_at_current_step(runaway, penguins, steps):
    runaway.render_frame(steps=steps)
    norm = np.hypot(*run_descent(penguins, np.zeros(3), 0.01, steps)[:2])
    assert get_points(runaway, "B", "norm")[-1] == pytest.approx([steps, norm])


@pytest.mark.parametrize(
    ("position", "is_separable"), [((0.5, 2), False), ((-2, 2), False), ((0.5, 0), True)]
)
def test_dragged_penguin_matches_full_descent(runaway, penguins, position, is_separable):
    runaway.render_frame(**runaway.send_pointer_event("A", "move", *position, steps=10_000))
    assert get_points(runaway, "A", "drag me")[0] == pytest.approx(position)
    initial_position = [runaway.values["flipper"], runaway.values["bill"]]
    is_dragged = np.equal(penguins.X.round(2), initial_position).all(axis=1)
    moved = lrkit.Dataset(np.where(is_dragged[:, None], position, penguins.X), penguins.y)
    theta = run_descent(moved, np.zeros(3), 0.01, 10_000)
    steps, norms = get_points(runaway, "B", "norm").T
    assert norms[-1] == pytest.approx(np.hypot(*theta[:2]), rel=2e-3)
    assert get_points(runaway, "C", "loss")[-1, 1] == pytest.approx(
        compute_loss(moved, theta), abs=2e-3
    )
    assert (norms[-1] - np.interp(5000, steps, norms) > 0.1) == is_separable


def test_approximate_descent_is_exact_for_unsafe_learning_rate():
    thetas = approximate_descent(Objective(TRAIN.X, TRAIN.y), START, 0.03, [1, 50])
    assert thetas[-1] == pytest.approx(run_descent(TRAIN, START, 0.03, 50))


def test_overfitting_curves_extend_to_current_lam():
    live = chapter4.overfitting()
    live.render_frame()
    assert len(get_points(live, "C", "validation")) == 1
    live.render_frame(lam=100)
    lams, validation_losses = get_points(live, "C", "validation").T
    assert (np.diff(get_points(live, "C", "train")[:, 1]) > 0).all()
    assert 0.1 <= lams[validation_losses.argmin()] <= 0.3


def test_true_boundary_matches_wave_data():
    wave = lrkit.datasets.wave()
    features = np.c_[wave.X[:, 1], problems.compute_wave_boundary(wave.X[:, 0])]
    x2_weight, wave_weight, _ = lrkit.fit(features, wave.y).theta
    assert -wave_weight / x2_weight == pytest.approx(1, abs=0.15)


def test_cached_problems_are_read_only():
    parts = [TRAIN, TEST, *problems.load_wave_split(problems.WAVE_DEGREE)]
    arrays = [problems.fit_wave_polynomial(1).theta, *(a for p in parts for a in (p.X, p.y))]
    assert not any(array.flags.writeable for array in arrays)


@pytest.mark.parametrize("penalize_intercept", [0, 1])
@pytest.mark.parametrize(
    ("eta", "lam", "steps"), [(0.002, 1, 249), (0.0001, 0, 7), (0.004, 300, 300)]
)
def test_experiment_panels_match_reference_loop(experiment, eta, lam, steps, penalize_intercept):
    experiment.render_frame(eta=eta, lam=lam, steps=steps, penalize_intercept=penalize_intercept)
    lams = lam * np.array([1, 1, penalize_intercept])
    theta = run_descent(TRAIN, START, eta, steps, lams)
    assert get_points(experiment, "A", "boundary") @ theta[:2] == pytest.approx(-theta[2])
    assert get_points(experiment, "B", "θ now")[0] == pytest.approx(theta[:2])
    optimum = run_descent(TRAIN, START, 0.003, 3000, lams)
    assert get_points(experiment, "B", "optimum")[0] == pytest.approx(optimum[:2], abs=1e-4)
    for name, part in [("train", TRAIN), ("test", TEST)]:
        for index in (-2, -1):
            step = int(get_points(experiment, "C", name)[index, 0])
            z = lrkit.add_intercept(part.X) @ run_descent(TRAIN, START, eta, step, lams)
            scores = (
                log_loss(part.y, expit(z)),
                np.mean((z >= 0) == part.y),
                roc_auc_score(part.y, z),
            )
            plotted = [get_points(experiment, panel, name)[index, 1] for panel in "CDE"]
            assert plotted == pytest.approx(scores)
        assert step == steps


@pytest.mark.parametrize(
    ("eta", "penalize_intercept", "status"),
    [
        (0.01, 1, "Oscillating"),
        (0.01, 0, "Converged"),
        (0.03, 1, "Diverged"),
        (0.03, 0, "Diverged"),
    ],
)
def test_experiment_reports_status(experiment, eta, penalize_intercept, status):
    readout = experiment.render_frame(eta=eta, lam=100, penalize_intercept=penalize_intercept)[1]
    assert status in readout
    assert any(text.get_visible() for text in experiment.panels["C"].texts) == (
        status != "Converged"
    )


def test_oscillation_is_plotted_at_every_step(experiment):
    experiment.render_frame(eta=0.01, lam=100)
    assert get_points(experiment, "D", "test")[:, 0].tolist() == list(range(251))


def test_penguin_sliders_stay_within_axes(runaway):
    ax = runaway.panels["A"]
    for name, (low, high) in [("flipper", ax.get_xlim()), ("bill", ax.get_ylim())]:
        assert all(low < stop < high for stop in runaway.sliders[name].values)


def test_coordinate_sliders_open_at_rounded_values(runaway, experiment):
    assert [runaway.sliders[name].value for name in ("flipper", "bill")] == [0.5, -0.74]
    assert [experiment.sliders[name].value for name in ("w1", "w2")] == [2.04, -2.56]


def test_click_on_contours_sets_start(experiment):
    experiment.render_frame(**experiment.send_pointer_event("B", "press", -3.01, 7, steps=5))
    expected = run_descent(TRAIN, [-3, 7, START[2]], 0.002, 5, lam=1)
    assert get_points(experiment, "B", "θ now")[0] == pytest.approx(expected[:2])


@pytest.fixture
def run_experiment(tmp_path, monkeypatch):
    """A function that runs the notebook's experiment on a table, and returns its variables."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(LiveFigure, "show", LiveFigure.render_frame)
    cells = {cell.id: cell for cell in course.read_notebook(course.NOTEBOOKS / "04_l2.ipynb").cells}

    def run_cells(*columns, header="", standardize=False):
        np.savetxt("my_file.csv", np.column_stack(columns), "%g", ",", header=header, comments="")
        variables = {}
        for cell_id in [
            "setup",
            "read",
            "scatter-figure",
            "loop",
            "confirm",
            "scores",
            "experiment-figure",
        ]:
            code = cells[cell_id].source.replace("# data = ", "data = ")
            exec(code.replace("standardize = False", f"standardize = {standardize}"), variables)
        return variables

    return run_cells


@pytest.mark.parametrize("header", ["", "height,mass,label"])
def test_experiment_runs_on_own_file(run_experiment, header):
    variables = run_experiment(TRAIN.X, TRAIN.y, header=header)
    expected = run_descent(TRAIN.rows(slice(490)), START, 0.002, 250, lam=1)
    assert variables["thetas"][-1] == pytest.approx(expected, abs=1e-4)


def test_experiment_runs_on_separable_unscaled_file(run_experiment):
    data = lrkit.datasets.penguins().rows(np.random.default_rng(0).permutation(342))
    with pytest.raises(AssertionError, match="standardize = True"):
        run_experiment(data.X, data.y)
    assert run_experiment(data.X, data.y, standardize=True)["accuracy"] == 1


def test_experiment_rejects_three_features_and_sorted_labels(run_experiment):
    with pytest.raises(ValueError, match=r"train\.X has 3"):
        run_experiment(TRAIN.X, TRAIN.X[::-1, 0], TRAIN.y)
    with pytest.raises(ValueError, match=r"test\.y contains only class 1"):
        run_experiment(TRAIN.X, np.sort(TRAIN.y))


def test_learning_rate_slider_reaches_safe_value_for_unscaled_features():
    train, test = (lrkit.Dataset(100 * part.X + 500, part.y) for part in (TRAIN, TEST))
    live = chapter4.experiment(train, test, START, all_controls=True)
    assert "Descending" in live.render_frame(eta=live.sliders["eta"].values[0])[1]


@pytest.mark.parametrize("penalize_intercept", [False, True])
@pytest.mark.parametrize(("eta", "lam"), [(0.002, 0), (0.002, 30), (0.03, 1), (0.2, 300)])
def test_fast_descent_matches_gradient_descent(eta, lam, penalize_intercept):
    penalty = {"lam": lam, "penalize_intercept": penalize_intercept}
    expected = lrkit.gradient_descent(TRAIN.X, TRAIN.y, eta=eta, steps=100, start=START, **penalty)
    trace = run_fast_descent(Objective(TRAIN.X, TRAIN.y, **penalty), np.array(START), eta, 100)
    np.testing.assert_allclose(trace.thetas, expected.thetas, rtol=1e-6, atol=1e-9)
    assert trace.status == expected.status


def test_experiment_cache_holds_no_copy_of_the_data_per_run():
    train = lrkit.Dataset(np.tile(TRAIN.X, (10, 1)), np.tile(TRAIN.y, 10))
    live = chapter4.experiment(train, TEST, START)
    live.render_frame()
    etas = live.sliders["eta"].values[:20]
    tracemalloc.start()
    for eta in etas:
        live.render_frame(eta=eta, steps=1)
    retained_bytes = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert retained_bytes < len(etas) * train.X.nbytes / 2
