"""Export a model to C."""
