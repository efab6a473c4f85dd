"""The decision regions of a classifier with k classes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from lrkit._internal.typing import Array, IntegerArray
from lrkit.core.model import add_intercept
from lrkit.core.softmax import normalize_exponentials
from lrkit.figures.components.artists import EMPTY_PATH, make_contour_generator, trace_region
from lrkit.figures.live.style import BLACK

GRID_SIZE = 70
CONFIDENT_PROBABILITY = 0.9


def predict_classes(theta: Array, X: Array) -> IntegerArray:
    """Return the index of the largest logit in each row of X̃Θ, shape (n,)."""
    return (add_intercept(X) @ theta).argmax(axis=1)


class DecisionRegions:
    """An outlined tint where each class is predicted, deeper where its probability is high.

    Call `set_data` with the logits at the rows of `design`, shape (len(design), k).
    """

    def __init__(self, ax: Axes, colors: Sequence[str]) -> None:
        # The grid extends past the panel, so that no outline runs along the panel's edge.
        x0, y0, x1, y1 = ax.viewLim.expanded(1.05, 1.05).extents
        self.x, self.y = np.linspace(x0, x1, GRID_SIZE), np.linspace(y0, y1, GRID_SIZE)
        self.design = add_intercept(np.stack(np.meshgrid(self.x, self.y), axis=-1).reshape(-1, 2))
        self.regions = [
            PathPatch(EMPTY_PATH, facecolor=(color, 0.1), edgecolor=BLACK, gid=f"region {index}")
            for index, color in enumerate(colors)
        ]
        self.cores = [
            PathPatch(EMPTY_PATH, facecolor=(color, 0.16), linewidth=0) for color in colors
        ]
        self.artists = [ax.add_artist(patch) for patch in (*self.cores, *self.regions)]

    def set_data(self, logits: Array) -> None:
        logits = np.asfortranarray(logits)
        probabilities = normalize_exponentials(logits)
        for index, (region, core) in enumerate(zip(self.regions, self.cores, strict=True)):
            margins = logits[:, index] - np.delete(logits.T, index, axis=0).max(axis=0)
            region.set_path(self._trace_region(margins, 0))
            core.set_path(self._trace_region(probabilities[:, index], CONFIDENT_PROBABILITY))

    def _trace_region(self, values: Array, level: float) -> Path:
        """Return the outline of the grid points where `values` exceeds `level`."""
        grid = values.reshape(GRID_SIZE, GRID_SIZE)
        return trace_region(make_contour_generator(self.x, self.y, grid), level, np.inf)
