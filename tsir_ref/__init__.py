"""Shrink a time-series training set for 1-NN DTW.

Each name is imported on first use: scikit-learn alone takes most of a second to load, and many
programs never need it.
"""

lazy from tsir_ref.backends import Backend, CBackend, PythonBackend
lazy from tsir_ref.collection import channels_first
lazy from tsir_ref.data import load, make_cbf, make_control_charts, make_two_patterns, save
lazy from tsir_ref.data.dataset import Dataset
lazy from tsir_ref.data.gaps import fill_gaps
lazy from tsir_ref.data.generators import make_stream
lazy from tsir_ref.deploy.export import export_c
lazy from tsir_ref.distances import dtw_distance, dtw_matrix, dtw_path, nearest
lazy from tsir_ref.estimators.classifier import DTWClassifier
lazy from tsir_ref.estimators.forest import ShapeletForest
lazy from tsir_ref.estimators.prototype_classifier import PrototypeClassifier
lazy from tsir_ref.estimators.reducer import (
    IRM,
    Award,
    Centroids,
    Insight,
    LearnedPrototypes,
    Medoids,
    NaiveRank,
    RandomSubset,
)
lazy from tsir_ref.experiments.grid import compare
lazy from tsir_ref.experiments.results import Comparison
lazy from tsir_ref.measures.compression_rate import compression_rate, similar
lazy from tsir_ref.measures.description_length import (
    conditional_description_length,
    description_length,
)
lazy from tsir_ref.measures.discretize import dis_norm
lazy from tsir_ref.measures.dtw import band_radius
lazy from tsir_ref.measures.entropy import entropy
lazy from tsir_ref.models.loading import load_model
lazy from tsir_ref.models.model import Model
lazy from tsir_ref.reproduction.run import reproduce
lazy from tsir_ref.streaming.spotter import Spotter, spot
lazy from tsir_ref.version import __version__

__all__ = [
    "IRM",
    "Award",
    "Backend",
    "CBackend",
    "Centroids",
    "Comparison",
    "DTWClassifier",
    "Dataset",
    "Insight",
    "LearnedPrototypes",
    "Medoids",
    "Model",
    "NaiveRank",
    "PrototypeClassifier",
    "PythonBackend",
    "RandomSubset",
    "ShapeletForest",
    "Spotter",
    "__version__",
    "band_radius",
    "channels_first",
    "compare",
    "compression_rate",
    "conditional_description_length",
    "description_length",
    "dis_norm",
    "dtw_distance",
    "dtw_matrix",
    "dtw_path",
    "entropy",
    "export_c",
    "fill_gaps",
    "load",
    "load_model",
    "make_cbf",
    "make_control_charts",
    "make_stream",
    "make_two_patterns",
    "nearest",
    "reproduce",
    "save",
    "similar",
    "spot",
]
