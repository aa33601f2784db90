"""Which files here hold doctests that can run."""

import doctest
from importlib.util import find_spec

import pytest

collect_ignore = ["_extension"]


@pytest.fixture(autouse=True)
def _skip_without_aeon(request):
    if request.path.name == "aeon.md" and not find_spec("aeon"):
        pytest.skip("needs aeon, which is in the aeon dependency group")


@pytest.fixture(autouse=True)
def _skip_pipelines_without_imbalanced_learn(request):
    """Skip only the examples that use a pipeline, so that the rest of the page still runs."""
    if request.path.name == "scikit-learn.md" and not find_spec("imblearn"):
        for example in request.node.dtest.examples:
            if "pipeline" in example.source:
                example.options[doctest.SKIP] = True
