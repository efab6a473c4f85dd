"""The objective J of `lrkit.core.objective`, rearranged for accuracy and speed.

Each column is centered, so that an offset such as a year's 2000 causes no cancellation. That
changes the parameters, so here they are φ, and the caller's θ is `to_theta @ phi`.

The rows of class 0 are negated, so `rows @ phi` holds the margins: the log-odds of each row's own
label. Sums run block by block, so that they stay in the processor's cache.

Callers suppress floating-point warnings: an exponential may overflow to a correct limit.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lrkit._internal.typing import Array
from lrkit.fitting.batch import compute_softplus

BLOCK_ELEMENT_COUNT = 250_000
MAX_BLOCK_ROWS = 8_000
MIN_WIDE_COLUMNS = 48  # from here, a Hessian costs more than the iterations that it saves
MAX_VARIANCE_INFLATION = 1e9  # above this, inverting H leaves too few of its 16 digits
RELATIVE_ROUNDING_ERROR = 1e-14


@dataclass(eq=False)
class Problem:
    """J as a function of φ."""

    rows: Array  # shape (n, k): centered, with a column of ones, and negated for class 0
    center: Array  # shape (d,)
    lam: Array  # shape (d + 1,): the λ of each entry of θ
    basis: Array | None = None  # replaces the default `to_theta` once columns have been removed

    def __post_init__(self) -> None:
        self.blocks = [self.rows[block] for block in make_row_slices(self.rows)]
        self.is_penalized = bool(np.count_nonzero(self.lam))
        self.has_diagonal_penalty = self.basis is None and not (self.lam[-1] and self.center.any())

    @cached_property
    def to_theta(self) -> Array:
        """The matrix that maps φ to θ, shape (d + 1, k)."""
        if self.basis is not None:
            return self.basis
        matrix = np.eye(len(self.lam))
        matrix[-1, :-1] = -self.center
        return matrix

    @cached_property
    def penalty_rows(self) -> Array:
        """The matrix P for which the penalty is ‖Pφ‖² / 2."""
        return np.sqrt(self.lam)[:, None] * self.to_theta

    def compute_theta(self, phi: Array) -> Array:
        if self.basis is not None:
            return self.basis @ phi
        theta = phi.copy()
        theta[-1] -= self.center @ phi[:-1]
        return theta

    def subsample_rows(self, stride: int) -> Problem:
        """Return a smaller problem whose J is approximately this one's divided by `stride`."""
        return replace(self, rows=self.rows[::stride].copy(order="K"), lam=self.lam / stride)

    def compute_loss(self, phi: Array) -> float:
        penalty = np.square(np.sqrt(self.lam) * self.compute_theta(phi)).sum() / 2
        return penalty + sum(compute_softplus(rows @ -phi).sum() for rows in self.blocks)

    def compute_gradient(self, phi: Array) -> Array:
        if self.has_diagonal_penalty:
            gradient = self.lam * phi
        else:
            gradient = self.penalty_rows @ phi @ self.penalty_rows
        phi = phi.astype(self.rows.dtype, copy=False)
        for rows in self.blocks:
            gradient -= np.reciprocal(1.0 + np.exp(rows @ phi)) @ rows  # σ(−margin)
        return gradient

    def compute_max_logit_change(self, step: Array) -> float:
        changes = [np.abs(rows @ step).max() for rows in self.blocks]
        return float(changes[0] if len(changes) == 1 else np.max(changes))

    def iterate_hessian_rows(self, phi: Array) -> Iterator[Array]:
        """Yield blocks B whose BᵀB sum to the likelihood's Hessian: √(p(1 − p)) x̃."""
        for block in make_row_slices(self.rows, min_rows=4 * len(phi)):
            rows = self.rows[block]
            yield rows * (0.5 / np.cosh(rows @ (phi / 2)))[:, None]

    def factor_by_cholesky(self, phi: Array) -> Array:
        """Return K with H⁻¹ = KKᵀ. Raise LinAlgError if H is ill-conditioned."""
        if self.has_diagonal_penalty:
            hessian = np.diag(self.lam)
        else:
            hessian = self.penalty_rows.T @ self.penalty_rows
        for rows in self.iterate_hessian_rows(phi):
            hessian += rows.T @ rows
        factor = invert_upper_triangular(np.linalg.cholesky(hessian).T)
        diagonal = hessian.diagonal()
        centering_error = (RELATIVE_ROUNDING_ERROR * self.to_theta[-1]) ** 2 * diagonal[-1]
        noise = diagonal / MAX_VARIANCE_INFLATION + centering_error
        if not (np.vecdot(factor, factor) * noise).max() < 1:
            raise np.linalg.LinAlgError
        return factor

    def factor_by_qr(self, phi: Array) -> Array:
        """Return K with H⁻¹ = KKᵀ without forming H: slower, but it loses half as many digits."""
        likelihood_factor = compute_qr_factor(self.iterate_hessian_rows(phi))
        return invert_upper_triangular(compute_qr_factor([self.penalty_rows, likelihood_factor]))

    def factor_inverse_hessian(self, phi: Array) -> Array:
        """Return K with H⁻¹ = KKᵀ, by Cholesky factorization where that is accurate."""
        try:
            return self.factor_by_cholesky(phi)
        except np.linalg.LinAlgError:
            return self.factor_by_qr(phi)


def make_problem(X: Array, y: NDArray[Any], lam: Array) -> Problem:
    """Build the problem from validated X, labels of 0 or 1, and the λ of each entry of θ."""
    n, d = X.shape
    sample = np.sort(X[:: n // 32 + 1], axis=0)
    center = sample[len(sample) // 2]  # a median is robust to outliers
    is_wide = d >= MIN_WIDE_COLUMNS
    if is_wide:  # a diagonal preconditioner needs the mean, which decouples the intercept
        center = (np.full(n, 1 / n) @ X).clip(sample[len(sample) // 8], sample[~(len(sample) // 8)])
    # Products are fastest when the contiguous dimension is long.
    rows = np.empty((n, d + 1), order="C" if is_wide and X.flags.c_contiguous else "F")
    offsets = np.concatenate([center, [0.0]])
    for block in make_row_slices(rows):
        rows[block, :-1], rows[block, -1] = X[block], 1.0
        rows[block] -= offsets
        rows[block] *= 2.0 * y[block, None] - 1
    return Problem(rows, center, lam)


def make_row_slices(matrix: Array, min_rows: int = 0) -> list[slice]:
    """Return slices that partition the rows into cache-sized blocks."""
    size = max(1, min_rows, min(BLOCK_ELEMENT_COUNT // matrix.shape[1], MAX_BLOCK_ROWS))
    return [slice(start, start + size) for start in range(0, len(matrix), size)]


def compute_qr_factor(blocks: Iterable[Array]) -> Array:
    """Return R in the QR factorization of the stacked blocks, one block at a time."""
    factors = [np.linalg.qr(block, mode="r") for block in blocks]
    return np.asarray(np.linalg.qr(np.vstack(factors), mode="r"))


def invert_upper_triangular(matrix: Array) -> Array:
    """Invert block by block. `np.linalg.inv` ignores the zeros, and takes several times longer."""
    if len(matrix) <= 32:
        return np.asarray(np.linalg.inv(matrix), dtype=float)
    half, inverse = len(matrix) // 2, np.zeros(matrix.shape)
    inverse[:half, :half] = upper = invert_upper_triangular(matrix[:half, :half])
    inverse[half:, half:] = lower = invert_upper_triangular(matrix[half:, half:])
    inverse[:half, half:] = -upper @ matrix[:half, half:] @ lower
    return inverse
