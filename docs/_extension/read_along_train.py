"""The figures of the page on learning the distance."""

import numpy as np
from matplotlib.figure import Figure

from tsir_ref import PrototypeClassifier
from tsir_ref.data import Dataset
from tsir_ref.measures.views import Views, views_of
from tsir_ref.plots.canvas import SERIES_COLORS, X, panels, y
from tsir_ref.plots.prototypes import plot_prototypes


def views() -> Figure:
    figure, axes = panels(1, 3)
    for i in 1, 5:
        for ax, view in zip(axes, views_of(X[i, np.newaxis], Views((2,), 30)), strict=True):
            ax.plot(view, color=SERIES_COLORS[i])
    for ax, title in zip(axes, ("values", "slope, lag 2", "roughness, lag 2"), strict=True):
        ax.set_title(title)
    return figure


def weights() -> Figure:
    model = PrototypeClassifier(keep=1).fit(X, y).model_
    return plot_prototypes(model, Dataset(X, y, name="ten series"))
