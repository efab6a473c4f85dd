"""The baselines for a live figure: redrawing it with pyplot, and an empty callback."""

import itertools
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from matplotlib.artist import getp
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch

from lrkit.figures import LiveFigure
from lrkit.figures.live import style


def replot_figure(live: LiveFigure, **values: float) -> Figure:
    """Copy `live` to a new pyplot figure, as a function under `interact` would draw it.

    The update function is shared, so the copy repeats none of its cached computation.
    """
    live.update(**values)
    figure = plt.figure(figsize=live.figure.get_size_inches(), dpi=live.figure.dpi)
    for panel in live.figure.axes:
        _copy_panel(panel, figure.add_axes(panel.get_position().bounds))
    figure.legend(loc="lower center", ncols=8, handles=_list_legend_handles(live))
    style.style_text(figure)
    return figure


def _list_legend_handles(live: LiveFigure) -> list[Any]:
    return [handle for legend in live.figure.legends for handle in legend.legend_handles]


def _copy_panel(old: Axes, new: Axes) -> None:
    new.set(xscale=old.get_xscale(), yscale=old.get_yscale())
    new.set(title=old.get_title(), xlabel=old.get_xlabel(), ylabel=old.get_ylabel())
    new.set(xticks=old.get_xticks(), yticks=old.get_yticks())
    new.set(xlim=old.get_xlim(), ylim=old.get_ylim())
    style.style_panel(new)
    for group in old.collections:
        new.add_artist(PathCollection(group.get_paths(), **_get_style(group)))
    for image in old.images:
        colors = image.to_rgba(np.asarray(image.get_array()))
        new.imshow(colors, extent=image.get_extent(), aspect="auto")
    for patch in old.patches:
        new.add_artist(PathPatch(patch.get_path(), **_get_style(patch)))
    for line in old.lines:
        (copy,) = new.plot(*line.get_data(), markevery=line.get_markevery())
        copy.update_from(line)
    for text in old.texts:
        copy_of_text = new.text(*text.get_position(), text.get_text())
        copy_of_text.update_from(text)


def _get_style(shape: Any) -> dict[str, Any]:
    names = ("facecolor", "edgecolor", "linewidth", "transform")
    return {name: getp(shape, name) for name in names}


def show_empty_callback() -> None:
    """Display a slider whose callback only sends a counter: the least that a reply can cost."""
    slider, reply = widgets.SelectionSlider(options=range(200)), widgets.HTML()
    counter = itertools.count()
    slider.observe(lambda change: reply.set_trait("value", str(next(counter))), "value")
    display(widgets.HBox([slider, reply], _dom_classes=["baseline"]))


def add_empty_callbacks() -> None:
    """Make `LiveFigure.show` display an empty callback after each figure."""

    def show_with_baseline(live: LiveFigure) -> None:
        display(live)
        show_empty_callback()

    LiveFigure.show = show_with_baseline  # type: ignore[method-assign, assignment]
