"""Evaluate the loss at many θ at once, for learning curves and contour plots."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lrkit._internal.typing import Array
from lrkit.core.objective import Objective
from lrkit.core.softmax import SoftmaxObjective, compute_log_sum_exp

BLOCK_ELEMENT_COUNT = 16_000  # logits per block, so that memory does not grow as steps × rows


def compute_softplus(z: Array) -> Array:
    """Return log(1 + eᶻ). Unlike `np.logaddexp(0, z)`, every operation here uses SIMD."""
    return np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))


def iterate_logit_blocks(thetas: Array, design: Array) -> Iterator[Array]:
    """Yield the logits of consecutive rows of `thetas`, each block of shape (block size, n)."""
    block_size = max(1, BLOCK_ELEMENT_COUNT // len(design))
    for start in range(0, len(thetas), block_size):
        yield thetas[start : start + block_size] @ design.T


def sum_row_losses(z: Array, y: NDArray[Any]) -> Array:
    """Return −ℓ for each row of logits in `z`."""
    return compute_softplus((1 - 2 * y) * z).sum(axis=-1)


@np.errstate(over="ignore", invalid="ignore")
def compute_batch_losses(objective: Objective, thetas: Array) -> Array:
    """Return J at each θ along the last axis of `thetas`, with shape `thetas.shape[:-1]`."""
    blocks = iterate_logit_blocks(thetas.reshape(-1, thetas.shape[-1]), objective.design)
    losses = np.concatenate([sum_row_losses(z, objective.y) for z in blocks])
    return losses.reshape(thetas.shape[:-1]) + (objective.lam * thetas * thetas).sum(axis=-1) / 2


def compute_batch_softmax_losses(objective: SoftmaxObjective, thetas: Array) -> Array:
    """Return J at each Θ in `thetas`, which has shape (m, d + 1, k)."""
    design = objective.design
    block_size = max(1, BLOCK_ELEMENT_COUNT // objective.Y.size)
    blocks = np.split(thetas, range(block_size, len(thetas), block_size))
    # With the rows contiguous, the sums over classes are vectorized.
    sums = [compute_log_sum_exp((block.mT @ design.T).mT).sum(axis=1) for block in blocks]
    other_terms = thetas * (objective.lam * thetas / 2 - design.T @ objective.Y)
    return np.concatenate(sums) + other_terms.sum(axis=(1, 2))
