"""Gradient descents that are fast enough to repeat for each frame of a drag."""

from collections.abc import Sequence

import numpy as np

from lrkit._internal.typing import Array
from lrkit.core.descent import Trace, run_descent
from lrkit.core.objective import Objective
from lrkit.fitting.problem import Problem


def run_fast_descent(objective: Objective, start: Array, eta: float, steps: int) -> Trace:
    """Return `gradient_descent`'s result to within rounding, by using the solver's gradient."""
    thetas = run_descent(_make_problem(objective).compute_gradient, start, eta, steps)
    return Trace(thetas, eta, objective)


@np.errstate(over="ignore")
def approximate_descent(
    objective: Objective, start: Array, eta: float, checkpoints: Sequence[int]
) -> Array:
    """θₖ₊ₘ ≈ θₖ − η Σⱼ (I − ηH)ʲ ∇J for j < m, with H and ∇J evaluated at θₖ.

    This exponential integrator is exact if m = 1 or J is quadratic. Its error is second order in
    m / k, so `checkpoints` should grow geometrically. If η is too large for the integrator to be
    stable, every step is computed instead.

    Parameters
    ----------
    objective : Objective
    start : ndarray of shape (d + 1,)
    eta : float
    checkpoints : sequence of m integers
        Increasing positive step counts.

    Returns
    -------
    ndarray of shape (m, d + 1)
        θ after each number of steps in `checkpoints`.
    """
    if eta * np.linalg.eigvalsh(objective.compute_hessian(np.zeros_like(start))).max() >= 2:
        path = run_descent(objective.compute_gradient, start, eta, checkpoints[-1])
        return path[np.minimum(checkpoints, len(path) - 1)]
    problem, thetas, penalty_hessian = _make_problem(objective), [start], np.diag(objective.lam)
    for step_count in np.diff(checkpoints, prepend=0):
        blocks = problem.iterate_hessian_rows(thetas[-1])
        curvatures, directions = np.linalg.eigh(sum((B.T @ B for B in blocks), penalty_hessian))
        rates = np.maximum(eta * curvatures, 1e-10)  # the floor avoids 0 / 0
        gains = eta * (1 - (1 - rates) ** step_count) / rates
        gradient = problem.compute_gradient(thetas[-1])
        thetas.append(thetas[-1] - directions @ (gains * (gradient @ directions)))
    return np.array(thetas[1:])


def _make_problem(objective: Objective) -> Problem:
    """Return the solver's faster form of `objective`, uncentered so that its φ is θ."""
    signed_rows = objective.design * (2 * objective.y - 1)[:, None]
    return Problem(signed_rows, np.zeros(objective.feature_count), objective.lam)
