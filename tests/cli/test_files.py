"""What the commands read and write is what the user meant."""

import csv
import errno
import io
import os
import sys
from pathlib import Path

import numpy as np
import pytest

from tsir_ref import save
from tsir_ref.cli import main

SHEET = "1;été;0,5;1,5;0,25\n2;hiver;7,5;2,5;9,5\n3;été;0,75;1,25;0,5\n4;hiver;7,25;2,75;9,25\n"
OPTIONS = "--encoding cp1252 --decimal , --no-header --ignore 1 --label 2"
COMMANDS = ["reduce train.tsv", "classify train.tsv test.tsv"]


@pytest.mark.parametrize("small", ["small.csv", "small.tsv", "small.ts", "small.arff", "small.npz"])
def test_options_for_the_users_files_do_not_misread_a_reduced_one(tsir, small):
    Path("sheet.csv").write_text(SHEET, encoding="cp1252")
    assert tsir(f"reduce sheet.csv {OPTIONS} -o {small}").status == 0
    queries = tsir(f"classify {small} sheet.csv {OPTIONS} --json").json["queries"]
    assert [query["label"] for query in queries] == ["été", "hiver"] * 2


def test_a_reduced_file_that_was_saved_again_takes_the_options(tsir):
    Path("sheet.csv").write_text(SHEET, encoding="cp1252")
    assert "small.csv.tsir.json" in tsir(f"reduce sheet.csv {OPTIONS} -o small.csv").out
    Path("small.csv").write_bytes(Path("small.csv").read_text("utf-8").encode("cp1252"))
    assert tsir("classify small.csv small.csv --encoding cp1252 --json").json["error"] == 0


def test_one_signal_down_a_column_is_one_query(tsir, cbf):
    Path("signal.csv").write_text("\n".join(map(str, cbf[1][0][0])))
    one, rows = (tsir(f"classify train.tsv {q} --json").json for q in ("signal.csv", "test.tsv"))
    assert [query["distance"] for query in one["queries"]] == [rows["queries"][0]["distance"]]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("output", ["-", "new/", "out.xlsx"])
def test_a_name_that_promises_something_else_is_refused(tsir, cbf, command, output):
    assert tsir(f"{command} -o {output}").status == 1
    assert sorted(map(str, Path().iterdir())) == ["test.tsv", "train.tsv"]


def test_predictions_in_a_tsv_have_tabs(tsir, cbf):
    tsir("classify train.tsv test.tsv -o out.tsv")
    assert Path("out.tsv").read_text().startswith("query\tlabel\t")


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(("locked", "what"), [("out.csv", "file"), (".", "folder")])
def test_what_is_read_only_is_refused(tsir, cbf, monkeypatch, command, locked, what):
    Path("out.csv").write_text("mine")
    # Modes do not bind the superuser, who may be running the tests.
    monkeypatch.setattr(os, "access", lambda path, _: Path(path) != Path(locked).resolve())
    assert f"out.csv: the {what} is read-only" in tsir(f"{command} -o out.csv").err
    assert Path("out.csv").read_text() == "mine"


def test_labels_are_printed_whatever_the_locale(tmp_path, monkeypatch):
    sheet, printed = tmp_path / "sheet.csv", io.BytesIO()
    sheet.write_text("歩く,0.5,1.5\nété,2.5,0.5\n", encoding="utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(printed, encoding="ascii"))
    assert main(["classify", str(sheet), str(sheet), "--no-normalize"]) == 0
    assert "歩く" in printed.getvalue().decode()


def test_a_carriage_return_in_a_label_stays_in_its_row(tsir, cbf):
    X, y = cbf[0]
    save("odd.npz", X, np.char.replace(y, "l", "\r"))
    tsir("classify odd.npz odd.npz -o labels.csv")
    with Path("labels.csv").open(newline="") as file:
        assert [row["actual"] for row in csv.DictReader(file)] == [s.replace("l", "\r") for s in y]


def test_a_file_is_on_the_disk_before_it_replaces_another(tsir, cbf, monkeypatch):
    Path("m.tsir").write_text("old")
    synced = []
    monkeypatch.setattr(os, "fsync", lambda _: synced.append(Path("m.tsir").read_bytes()))
    tsir("reduce train.tsv --keep 3 -o m.tsir")
    assert synced == [b"old"] != [Path("m.tsir").read_bytes()]


def test_a_full_disk_is_named_when_a_picture_is_written(tsir, cbf, monkeypatch):
    def full(path, content):
        raise OSError(errno.ENOSPC, "No space left on device", str(path))

    monkeypatch.setattr(Path, "write_bytes", full)
    assert "No space left" in tsir("reduce train.tsv --keep 3 --plot kept.pdf").err


def test_compare_does_not_write_over_an_inputs_settings(tsir, cbf):
    tsir("reduce train.tsv --keep 50% -o small.csv")
    assert "is an input" in tsir("compare small.csv -o small.csv.tsir.json --no-store").err
