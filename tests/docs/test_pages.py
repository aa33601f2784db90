"""What the pages say about the code is true of it."""

import doctest
import re
from importlib import import_module
from pathlib import Path

import pytest

import tsir_ref
from tsir_ref import backends
from tsir_ref.backends.extension import instruction_sets
from tsir_ref.paper.steps import Merge
from tsir_ref.paper.strategies import STRATEGIES
from tsir_ref.plots.example import ten_series_and_dtw
from tsir_ref.plots.frames import frames

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
READ_ALONG = sorted(set(DOCS.glob("read-along/*.md")) - {DOCS / "read-along/step-through.md"})


def check_every_example_would_run(text):
    for _, block in re.findall(r"^ *(`{3,}|~{3,}) *pycon.*\n((?s:.*?))^ *\1", text, re.M):
        assert block.lstrip().startswith(">>> "), f"doctest would not run:\n{block}"
    examples = doctest.DocTestParser().get_examples(text)
    run = [example for example in examples if not example.options.get(doctest.SKIP)]
    assert len(run) == len(re.findall(r"^[ >]*>>>", text, re.M)), "doctest would not run a prompt"


def run_examples(page):
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    results = doctest.testfile(
        str(page), module_relative=False, optionflags=flags, verbose=False, encoding="utf-8"
    )
    assert results.attempted > 0, "doctest would not run anything"
    assert results.failed == 0


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))], ids=lambda page: page.stem
)
def test_doctest_picks_up_every_example(page):
    check_every_example_would_run(page.read_text("utf-8"))


@pytest.mark.parametrize(
    "text",
    [
        "No example.",
        ">>> x = 1\n\n```pycon\nx = 2\n```",
        ">>> x = 1\n>>> x = 2  # doctest: +SKIP",
        ">>> x = 1\n\n> >>> x = 2",
    ],
)
def test_a_page_whose_examples_do_not_run_fails(text, tmp_path):
    (tmp_path / "page.md").write_text(text)
    with pytest.raises(AssertionError, match="would not run"):
        check_every_example_would_run(text)
        run_examples(tmp_path / "page.md")


@pytest.mark.parametrize("backend", ["c", "python"])
@pytest.mark.parametrize("page", READ_ALONG, ids=lambda page: page.stem)
def test_read_along_examples_hold_on_each_backend(page, backend, monkeypatch):
    if backend == "c" and not instruction_sets():
        pytest.skip("the C core was not built")
    chosen = backends.resolve_backend(backend)
    monkeypatch.setattr(backends, "_named", lambda name, threads: chosen)
    assert backends.resolve_backend().name == backend
    run_examples(page)


def test_every_python_example_is_a_doctest():
    pages = {page.name: page.read_text("utf-8") for page in DOCS.rglob("*.md")}
    assert [name for name, text in pages.items() if re.search(r"```py(thon)?\b", text)] == []


def test_the_api_page_has_every_public_name():
    shown = re.findall(r"^::: .*\.(\w+)$", (DOCS / "reference/api.md").read_text("utf-8"), re.M)
    assert set(tsir_ref.__all__) - set(shown) <= {"__version__"}


def test_the_paper_index_names_real_code_and_tests():
    text = (DOCS / "reference/paper-index.md").read_text("utf-8")
    rows = re.findall(r"\| `(\S+)\.py`: (.*) \| `(\S+\.py)`.* \|", text)
    assert len(rows) == text.count("\n| ") - 1
    for path, names, test in rows:
        module = import_module("tsir_ref." + path.replace("/", "."))
        assert set(re.findall(r"\w+", names)) <= set(vars(module))
        assert (ROOT / "tests" / test).is_file()


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_frame_takes_the_top_of_the_heap_that_it_shows(strategy):
    X, y, dtw = ten_series_and_dtw()
    *steps, end = frames(X, y, dtw, strategy)
    for _, heap, step, _ in steps:
        if isinstance(step, Merge):
            assert heap[0] == (step.rate, sorted([step.kept, step.removed]))
        else:
            assert heap[0][1] == [step.removed]
    assert sorted(y[list(end.series)]) == [0, 1]
    at_osp = [len(frame.series) / len(X) for frame in steps if frame.at_osp]
    assert at_osp == [tsir_ref.IRM(strategy=strategy).fit(list(X), y).osp_]


def test_every_figure_in_the_readme_stands_on_the_page_that_gives_its_method():
    prose = re.sub(r"(?s)```.*?```", "", (ROOT / "README.md").read_text("utf-8"))
    results, speed = ((DOCS / f"reference/{p}.md").read_text("utf-8") for p in ("results", "speed"))
    rates, ratios = re.findall(r"\b0\.\d{3}\b", prose), re.findall(r"(\d+) times", prose)
    assert len(rates) > 12 and len(ratios) > 2
    assert set(rates) <= set(re.findall(r"0\.\d{3}", results))
    assert set(map(int, ratios)) <= {int(float(x)) for x in re.findall(r"\| (\d+\.\d) ", speed)}
