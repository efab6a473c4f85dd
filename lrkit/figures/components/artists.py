"""Artists that several figures share."""

from collections.abc import Sequence
from typing import Any

import contourpy
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from numpy.typing import ArrayLike, NDArray

from lrkit._internal.i18n import _
from lrkit._internal.typing import Array
from lrkit.datasets import Dataset
from lrkit.figures.live.style import BLACK, CLASS_COLORS, CLASS_MARKERS, LIGHT_GRAY, RED

EMPTY_PATH = Path(np.empty((0, 2)))


def add_empty_line(ax: Axes, *fmt: str, **style: Any) -> Line2D:
    """Add a line with no data, for an update function to set. Arguments go to `Axes.plot`."""
    style.setdefault("color", BLACK)
    return ax.plot([], [], *fmt, **style)[0]


def add_out_of_range_label(ax: Axes, text: str) -> Text:
    """Add a boxed label, for an update function to show when data is outside the axis limits."""
    box = {"facecolor": "white", "edgecolor": RED}
    return ax.text(0.5, 0.12, text, transform=ax.transAxes, ha="center", color=RED, bbox=box)


def make_vertical_segments(x: ArrayLike, low: ArrayLike, high: ArrayLike) -> tuple[Array, Array]:
    """Return n vertical segments as the NaN-separated x and y of one line, each of shape (3n,).

    One line draws much faster than n lines.
    """
    x, low, high = np.broadcast_arrays(x, low, high)
    gaps = np.full(x.shape, np.nan)
    return np.column_stack([x, x, gaps]).ravel(), np.column_stack([low, high, gaps]).ravel()


def truncate_path(points: ArrayLike, position: float) -> Array:
    """Return the rows of `points` up to index `position`, interpolating the last if needed."""
    points = np.asarray(points, float)
    index, fraction = int(position), position % 1
    if not fraction or index + 1 >= len(points):
        return points[: index + 1]
    end = points[index] + fraction * (points[index + 1] - points[index])
    return np.concatenate([points[: index + 1], [end]])


def scatter_classes(
    ax: Axes,
    x: Array,
    y: Array,
    labels: NDArray[Any],
    *,
    names: Sequence[str] = (),
    size: float = 3.6,
) -> list[Line2D]:
    """Plot class 0 as blue circles and class 1 as orange triangles.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
    x, y : ndarray, shape (n,)
        The coordinates of the points.
    labels : ndarray, shape (n,)
        0 or 1 for each point.
    names : pair of str, optional
        The legend labels of the classes.
    size : float
        The marker size, in points.

    Returns
    -------
    list of matplotlib.lines.Line2D
        One artist per class, with the gids "class-0" and "class-1".
    """
    names = names or (_("class 0"), _("class 1"))
    return [
        ax.plot(
            x[labels == k],
            y[labels == k],
            CLASS_MARKERS[k],
            color=CLASS_COLORS[k],
            markersize=size * (1.15 if k else 1),
            markeredgewidth=0,
            label=names[k],
            gid=f"class-{k}",
        )[0]
        for k in (0, 1)
    ]


def make_contour_generator(x: Array, y: Array, values: Array) -> contourpy.ContourGenerator:
    """Return a generator that puts all the lines or regions of a level in one array."""
    return contourpy.contour_generator(
        x, y, values, line_type="ChunkCombinedNan", fill_type="ChunkCombinedCode"
    )


def trace_lines(generator: contourpy.ContourGenerator, levels: ArrayLike) -> Array:
    """Return the x and y of the lines at `levels`, separated by NaN, with shape (2, n)."""
    results: list[Any] = [generator.lines(level) for level in np.ravel(levels)]
    lines = [chunks[0] for (chunks,) in results if chunks[0] is not None]
    gap = np.full((1, 2), np.nan)
    return np.vstack([gap, *(part for xy in lines for part in (xy, gap))]).T


def trace_region(generator: contourpy.ContourGenerator, low: float, high: float) -> Path:
    """Return the outline of the region where the generator's values are in (low, high]."""
    filled: Any = generator.filled(low, high)
    (vertices,), (codes,) = filled
    return EMPTY_PATH if vertices is None else Path(vertices, codes)


class Contours:
    """Contour lines of values on a grid, held in one `artist` so that they redraw quickly.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
    x, y : ndarray, shapes (nx,) and (ny,), or both (ny, nx)
        The grid coordinates.
    **style
        Properties of the line.
    """

    def __init__(self, ax: Axes, x: Array, y: Array, **style: Any) -> None:
        self.x, self.y = x, y
        self.artist = add_empty_line(ax, **({"color": LIGHT_GRAY, "linewidth": 1.0} | style))

    def set_data(self, values: Array, levels: ArrayLike) -> None:
        """Trace the lines on which `values` equals each of `levels`.

        Parameters
        ----------
        values : ndarray, shape (ny, nx)
        levels : float or array_like
        """
        self.artist.set_data(*trace_lines(make_contour_generator(self.x, self.y, values), levels))


class Boundary:
    """A scatter plot of two features, with the line z = 0 and a shaded region for each class.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        A panel whose limits are already set.
    data : Dataset
        `X` has shape (n, 2).
    grid : int
        Grid points per axis. A linear boundary needs only 2.
    bands : sequence of float
        The values of |z| beyond which another layer of shading is added.
    **scatter
        Arguments of `scatter_classes`.

    Attributes
    ----------
    points : ndarray, shape (grid², 2)
        Where `set_data` needs the logits.
    artists : list
        What to pass to `LiveFigure.moves`. Their gids are "region-0", "region-1" and "boundary".
    """

    def __init__(
        self,
        ax: Axes,
        data: Dataset,
        *,
        grid: int = 2,
        bands: Sequence[float] = (0.0,),
        **scatter: Any,
    ) -> None:
        x, y = np.linspace(*ax.get_xlim(), grid), np.linspace(*ax.get_ylim(), grid)
        self.points = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
        self.dots = scatter_classes(ax, data.X[:, 0], data.X[:, 1], data.y, **scatter)
        self.edge = Contours(
            ax, x, y, color=BLACK, linewidth=2.0, label=_("boundary"), gid="boundary"
        )
        self._bands = [(-np.inf, -z) for z in bands] + [(z, np.inf) for z in bands]
        self._regions = [
            PathPatch(EMPTY_PATH, facecolor=color, alpha=0.11, linewidth=0, gid=f"region-{k}")
            for k, color in enumerate(CLASS_COLORS)
            for z in bands
        ]
        for region in self._regions:
            ax.add_artist(region)
        self.artists = [*self._regions, self.edge.artist]

    def set_data(self, logits: Array) -> None:
        """Update the line z = 0 and the shaded regions.

        Parameters
        ----------
        logits : ndarray, shape (grid²,)
            z at each row of `points`.
        """
        x, y = self.edge.x, self.edge.y
        z = logits.reshape(len(y), len(x)) + 1e-12  # z = 0 predicts class 1
        generator = make_contour_generator(x, y, z)
        self.edge.artist.set_data(*trace_lines(generator, 0.0))
        for region, band in zip(self._regions, self._bands, strict=True):
            region.set_path(trace_region(generator, *band))
