"""The Markdown extension inserts live code, and fails on what it cannot find."""

import pytest

pytest.importorskip("mkdocs", reason="needs the docs extra")
markdown = pytest.importorskip("markdown")


@pytest.fixture(scope="module")
def render():
    settings = {"pymdownx.arithmatex": {"generic": True}, "fenced_code": {}}
    return lambda text: markdown.markdown(
        text, extensions=[*settings, "live_content:LiveContent"], extension_configs=settings
    )


@pytest.mark.parametrize(
    ("directive", "present", "absent"),
    [
        ("tsir_ref/measures/dtw.py band", "def band(", "range(3, 8)"),
        ("tsir_ref/engine/pairs.py ClassHeap.remove", "def remove(", "def replace("),
        ("csrc/search.c consider", "its bound rules it out", "note_bounds"),
    ],
)
def test_source_is_one_definition_without_its_examples(render, directive, present, absent):
    page = render(f"@source {directive}")
    assert present in page
    assert absent not in page


@pytest.mark.parametrize(
    "text",
    [
        "@source tsir_ref/measures/dtw.py band renamed",
        "@source csrc/dtw.c renamed",
        "@source tsir_ref/renamed.py band",
        "@listings renamed",
        "@figure read_along.renamed A caption.",
        r"$\renamed{x}$",
    ],
)
def test_a_missing_name_stops_the_build(render, text):
    with pytest.raises((LookupError, OSError, AttributeError, ValueError), match="renamed"):
        render(text)


@pytest.mark.parametrize("cell", ["`renamed.py`", "`measures/dtw.py`: `band`, `renamed`"])
def test_a_missing_name_in_the_paper_index_stops_the_build(render, cell):
    with pytest.raises((LookupError, OSError), match="renamed"):
        render(f"# Index\n\n@source-links\n\n| 2.4 | {cell} |")
