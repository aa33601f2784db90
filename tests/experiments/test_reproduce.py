"""The paper's evaluation, on small generated sets that bear the names of its sets."""

import csv
import json
import re
import threading
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import StringIO
from shutil import make_archive

import numpy as np
import pytest

from tsir_ref import IRM, DTWClassifier, NaiveRank, load, make_cbf, reproduce, save
from tsir_ref.cli import main
from tsir_ref.data.archive import PAPER_SETS
from tsir_ref.experiments.results import FULL, Comparison, Row
from tsir_ref.experiments.scoring import Scorer
from tsir_ref.reproduction.design import BUDGETS, EDITING_ALONE, RIVALS, VARIANTS, EditingAlone
from tsir_ref.reproduction.provenance import Provenance, trace
from tsir_ref.reproduction.published import published_records, published_table
from tsir_ref.reproduction.results import Results
from tsir_ref.reproduction.sets import gather
from tsir_ref.reproduction.verdicts import make_verdicts, summary

pytest.importorskip("matplotlib")

from tsir_ref.reproduction import figures
from tsir_ref.reproduction.report import report


def write_set(folder, name, seed=0, suffix=".tsv"):
    folder.mkdir(exist_ok=True)
    save(folder / f"{name}_TRAIN{suffix}", *make_cbf(7, 32, random_state=seed))
    save(folder / f"{name}_TEST{suffix}", *make_cbf(30, 32, random_state=seed + 100))


def tsir_reproduce(*arguments):
    with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
        status = main(["reproduce", "--jobs", "1", *map(str, arguments)])
    return status, out.getvalue(), err.getvalue()


def table(folder, name):
    with (folder / f"{name}.csv").open() as file:
        return {next(iter(row.values())): row for row in csv.DictReader(file)}


def error(reducer, data, name="GunPoint"):
    classifier = DTWClassifier(reducer).fit(*load(data / f"{name}_TRAIN.tsv"))
    return round(1 - classifier.score(*load(data / f"{name}_TEST.tsv")), 5)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Two good sets, one under its old name, and a broken one."""
    folder = tmp_path_factory.mktemp("data")
    for seed, name in enumerate(["GunPoint", "50words", "Beef"]):
        write_set(folder, name, seed)
    (folder / "Beef_TEST.tsv").write_text("")
    return folder


@pytest.fixture(scope="module")
def first_run(data, tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    (out / "notes.txt").write_text("mine")
    return out, *tsir_reproduce("--data", data, "-o", out)


@pytest.fixture
def out(first_run):
    return first_run[0]


@pytest.fixture
def no_pictures(monkeypatch):
    """Drawing takes most of a small run's time."""
    monkeypatch.setattr("tsir_ref.reproduction.run.make_pictures", lambda results: {})


def test_it_writes_its_own_files_and_leaves_others(out):
    images = {f"figure{number}.png" for number in (6, *range(8, 16))}
    tables = {f"{name}.csv" for name in ("table1", "table2", "table3", "section5_3", "results")}
    others = {"report.html", "cells", "notes.txt"}
    assert {path.name for path in out.iterdir()} == images | tables | others
    assert (out / "notes.txt").read_text() == "mine"


def test_missing_and_failing_sets_are_listed_while_the_rest_finish(first_run):
    out, status, printed, complaints = first_run
    assert status == 1
    assert re.search("failed +Beef: ", complaints)
    assert re.search("missing +Adiac, CBF, .* Yoga: not in the data folders", printed)
    assert list(table(out, "table3")) == ["FiftyWords", "GunPoint"]
    assert "No results for Beef: " in (out / "report.html").read_text()


def test_table_2_has_the_papers_number_beside_ours(out, data):
    row = table(out, "table2")["GunPoint"]
    X, y = load(data / "GunPoint_TRAIN.tsv")
    neighbors = DTWClassifier().fit(X, y).kneighbors(return_distance=False)[:, 0]
    assert (row["unrepresentative (paper)"], row["error after (paper)"]) == ("1", "0.05333")
    assert int(row["unrepresentative (ours)"]) == (y[neighbors] != y).sum() > 0
    assert float(row["error before (ours)"]) == error(None, data)
    assert float(row["error after (ours)"]) == error(EditingAlone(0.1), data)


@pytest.mark.parametrize(("edit", "source"), [(True, "editing on"), (False, "editing off")])
@pytest.mark.parametrize(("strategy", "number"), [("hybrid", 1), ("keep_one", 2)])
def test_table_3_is_irm_at_the_osp(out, data, strategy, number, edit, source):
    row, irm = table(out, "table3")["GunPoint"], IRM(None, strategy, edit)
    assert float(row[f"Strategy {number} error ({source})"]) == error(irm, data)
    irm.fit(*load(data / "GunPoint_TRAIN.tsv"))
    assert float(row[f"Strategy {number} OSP % ({source})"]) == round(100 * irm.osp_, 2)


def test_wins_are_lower_errors(out, data):
    sets = "GunPoint", "50words"
    signs = [np.sign(error(IRM(0.5), data, s) - error(NaiveRank(0.5), data, s)) for s in sets]
    row = table(out, "section5_3")["50%"]
    ours = "/".join(str(signs.count(sign)) for sign in (-1, 0, 1))
    assert row["against Naive Rank (Strategy 2, editing on)"] == ours
    assert row["against Naive Rank (paper)"] == "29/4/11"


def test_the_report_loads_nothing_else(out):
    page = (out / "report.html").read_text()
    assert re.findall(r'src="([^,]*)', page) == ["data:image/png;base64"] * 9
    assert not re.search(r'href="[^#]|<script|<link|url\(|https?:', page)


def test_the_report_escapes_causes_and_folders():
    attack = "<script>alert(1)</script>"
    page = report(
        make_verdicts(invented()), Provenance({attack: ["CBF"]}, []), {"Beef": attack}, {}
    )
    assert page.count("&lt;script&gt;") == 2
    assert "<script" not in page


def test_the_report_and_the_terminal_give_verdicts_and_data(first_run, data):
    out, _, printed, _ = first_run
    page = (out / "report.html").read_text()
    for text in printed, page[: page.index("<figure")]:
        assert "too little to judge" in text
        assert re.search("(holds?) .*On GunPoint", re.sub(r"<.*?>|\n(?=<)", " ", text))
        assert str(data) in text
        assert re.search("edition.*: FiftyWords, GunPoint", text)
    assert set(re.findall('href="#(.*?)"', page)) == set(re.findall(' id="(.*?)"', page))
    captions = re.findall("<figcaption>(.*?)</figcaption>", page, re.DOTALL)
    assert ["badge" in caption for caption in captions] == [True] * 13


def test_a_figure_says_that_its_set_is_missing(data, tmp_path, monkeypatch, no_pictures):
    drawn = []
    monkeypatch.setattr(figures, "_finish", drawn.append)
    results = Results(reproduce(tmp_path, data, sets="GunPoint").comparison)
    figures.found_osp(results, "WordSynonyms")
    assert [ax.texts[0].get_text() for ax in drawn[0].axes] == ["WordSynonyms has no results"] * 2


def test_a_second_run_computes_nothing(data, tmp_path, monkeypatch, no_pictures):
    first = reproduce(tmp_path, data, sets=["gun_point"])
    monkeypatch.delattr(Scorer, "scores")
    assert reproduce(tmp_path, data, sets=["gun_point"]) == first


def test_a_later_folder_replaces_an_earlier_ones_sets(data, tmp_path):
    write_set(tmp_path, "Gun_Point")
    found, missing = gather(["FiftyWords", "GunPoint", "Yoga"], [data, tmp_path])
    assert [train.parent for train, _ in found.values()] == [data, tmp_path]
    assert list(missing) == ["Yoga"]


def test_without_data_sets_are_fetched_by_name(tmp_path, monkeypatch, no_pictures):
    write_set(tmp_path / "CBF", "CBF", suffix=".ts")
    make_archive(tmp_path / "CBF", "zip", tmp_path / "CBF")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setenv("TSIR_ARCHIVE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("TSIR_CACHE", str(tmp_path / "cache"))
        monkeypatch.delenv("TSIR_DATA", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        status, printed, _ = tsir_reproduce("-o", tmp_path, "--json", "--sets", "CBF", "Yoga")
        server.shutdown()
    result = json.loads(printed)
    assert (status, result["sets"], result["failures"]) == (0, ["CBF"], {})
    assert "too little to judge" in result["summary"]
    assert result["verdicts"][0]["verdict"] == "not tested"
    assert (list(result["folders"].values()), result["other_edition"]) == ([["CBF"]], ["CBF"])
    assert "404" in result["missing"]["Yoga"]
    assert "None of this table" in (tmp_path / "report.html").read_text()  # CBF is not in Table 2


@pytest.mark.parametrize(
    ("name", "message"), [("Crop", "not among the paper's 44"), ("Yoga", "none of the paper's")]
)
def test_nothing_to_run_is_an_error(data, tmp_path, name, message):
    status, _, complaint = tsir_reproduce("--data", data, "-o", tmp_path, "--sets", name)
    assert status == 1
    assert message in complaint
    assert not (tmp_path / "report.html").exists()


def test_editing_alone_may_remove_none_or_the_last_of_a_class():
    X, y = np.outer([0, 1, 10, 11, 13], np.ones(4)), np.array(list("aabbc"))
    assert EditingAlone(0.1).fit_resample(X, y)[1].tolist() == list("aabb")
    assert EditingAlone(0.1).fit_resample(X[:4], y[:4])[1].tolist() == list("aabb")
    with pytest.raises(ValueError, match="every training series"):
        EditingAlone(0.1).fit_resample(X[3:], y[3:])


def test_the_published_numbers_agree_with_each_other():
    assert set(published_table(1)) | set(published_table(2)) < set(published_table(3))
    assert set(published_table(3)) == set(PAPER_SETS)
    for row in published_table(2).values():
        assert row["series"] - row["unrepresentative"] == row["left"]
    for row in published_table(3).values():
        for strategy in "hybrid", "keep_one":
            assert round(100 * row[f"{strategy}_kept"] / row["series"], 2) == row[f"{strategy}_osp"]
    for rival in "naive_rank", "insight":
        assert [sum(record) for record in published_records(rival).values()] == [44] * 3


def as_published(name):
    """Rows that bear out the paper's tables, and its words on each figure."""
    osp, editing = published_table(3)[name], published_table(2).get(name, {})
    full = editing.get("error_before", 0.2)
    row = Row(name, 0, FULL, None, osp["series"], osp["series"], full, 1, 1, None, None)
    edited = {"kept": editing.get("left", 1), "error": editing.get("error_after", full)}
    yield from (row, row._replace(method=EDITING_ALONE, **edited))
    for (strategy, _), label in VARIANTS.items():
        yield row._replace(
            method=label, kept=osp[f"{strategy}_kept"], error=osp[f"{strategy}_error"]
        )
    for keep in BUDGETS:
        irm, naive, insight = (0, 0.01, 0.01) if keep >= 0.3 else (0.12, 0.11, 0.1)
        naive = -0.01 if keep == 0.3 else 0.13 if name == "CBF" else naive
        naive, insight = (0.2, 0.2) if name == "FaceFour" else (naive, insight)
        errors = dict.fromkeys(VARIANTS.values(), irm) | {"Naive Rank": naive, "INSIGHT": insight}
        yield from (row._replace(method=m, budget=keep, error=full + errors[m]) for m in errors)


def invented(change=lambda row: row, sets=PAPER_SETS):
    return Results(Comparison([change(row) for name in sets for row in as_published(name)], {}))


def shifted(methods, by):
    return lambda row: row._replace(error=row.error + by) if row.method in methods else row


def test_the_papers_own_results_hold():
    verdicts = make_verdicts(invented())
    assert summary(verdicts).endswith("beats its rivals, holds. Of 19 claims: 19 hold.")


def test_the_opposite_results_do_not_hold():
    def opposite(row):
        seconds = 1 if row.method in RIVALS.values() else 3
        error = 1 - row.error * (1 if row.budget else 3 if row.method == FULL else -1)
        error += 0.1 * (row.dataset == "OSULeaf" and row.method == "Naive Rank")
        return row._replace(error=error, kept=row.kept - 1, fit_seconds=seconds)

    verdicts = make_verdicts(invented(opposite))
    assert [v.claim for v in verdicts if v.verdict != "does not hold"] == []


@pytest.mark.parametrize(
    ("worse", "on", "off"),
    [
        (["Strategy 1, editing on"], "partly holds", "holds"),
        (["Strategy 1, editing on", "Strategy 2, editing on"], "does not hold", "holds"),
        (["Strategy 1, editing off", "Strategy 2, editing off"], "holds", "does not hold"),
    ],
)
def test_the_headline_counts_both_strategies_with_editing_on(worse, on, off):
    headline = make_verdicts(invented(shifted(worse, 0.5)))[0]
    assert (headline.verdict, headline.editing_off) == (on, off)


def test_draws_confirm_no_lead():
    verdicts = make_verdicts(invented(lambda row: row._replace(error=0.5)))
    assert {v.verdict for v in verdicts if "beat" in v.claim} == {"does not hold"}


@pytest.mark.parametrize(
    ("count", "verdict"), [(1, "not tested"), (22, "not tested"), (23, "holds")]
)
def test_few_sets_are_too_little_to_judge(count, verdict):
    verdicts = make_verdicts(invented(sets=PAPER_SETS[:count]))
    assert verdicts[0].verdict == verdict
    assert ("too little to judge" in summary(verdicts)) == (verdict == "not tested")


def test_another_edition_is_left_out_of_tables_2_and_3():
    verdicts = make_verdicts(invented(), other_edition=PAPER_SETS)
    assert {v.evidence for v in verdicts if v.verdict == "not tested"} == {("table2",), ("table3",)}


@pytest.mark.parametrize("folder", ["ucr", "ucr_pre2015"])
def test_the_edition_is_told_by_the_values(archive, folder):
    changed = ["Beef", "Coffee", "ECG200", "Fish", "OliveOil", "OSULeaf"]
    found, _ = gather(changed, [archive / folder])
    other = changed if folder == "ucr" else []
    assert trace(found, invented(sets=changed)) == ({str(archive / folder): changed}, other)
