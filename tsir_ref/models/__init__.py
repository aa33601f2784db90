"""Fitting makes a model, and only a model predicts. These need only NumPy and cffi."""
