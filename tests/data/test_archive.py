"""Sets by name. Every download here is from a server on the loopback interface."""

import csv
import hashlib
import io
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZIP_DEFLATED, ZipFile

import pooch
import pytest

from tsir_ref.data import download
from tsir_ref.data.archive import PAPER_SETS, canonical_name, find_sets, locate
from tsir_ref.data.names import ARCHIVE_SETS

MEMBERS = {"GunPoint_TRAIN.ts": "train " * 50, "GunPoint_TEST.ts": "test " * 100}

TABLE_3 = """
    50words Adiac Beef CBF Chlorine CinC_ECG Coffee Cricket_X Cricket_Y Cricket_Z Diatom ECG200
    ECGFiveDays FaceAll FaceFour FacesUCR FISH Gun_Point Haptics InlineSkate ItalyPower Lighting2
    Lighting7 MALLAT MedicalImages MoteStrain OliveOil OSULeaf SonyII Sony SwedishLeaf Symbols
    synthetic_control Trace TwoLeadECG Two_Patterns uWave_X uWave_Y uWave_Z wafer WordsSynonyms
    yoga Thorax1 Thorax2
""".split()


def zip_of(members):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()


GOOD_ZIP = zip_of(MEMBERS)


def reply(body, status=200, length=None, header=""):
    head = f"HTTP/1.0 {status} -\r\n{header}Content-Length: {length or len(body)}\r\n\r\n"
    return head.encode() + body


def record(files):
    """Zenodo's list of a record's files."""
    sums = {key: hashlib.md5(content).hexdigest() for key, content in files.items()}
    listed = [{"key": key, "checksum": f"md5:{md5}"} for key, md5 in sums.items()]
    return reply(json.dumps({"files": listed}).encode())


def write_set(folder, name, suffix=".tsv"):
    folder.mkdir(parents=True, exist_ok=True)
    files = folder / f"{name}_TRAIN{suffix}", folder / f"{name}_TEST{suffix}"
    for file in files:
        file.touch()
    return files


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.agent = self.headers["User-Agent"]
        if self.server.first:
            self.wfile.write(self.server.first.pop(0))
        elif self.server.reply is None:
            self.rfile.read()  # Say nothing until the client hangs up.
        else:
            self.wfile.write(self.server.reply)


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.first, server.reply = [], [], reply(GOOD_ZIP)
        monkeypatch.setattr(download, "BACKOFF_SECONDS", 0)
        monkeypatch.setenv("TSIR_ARCHIVE_URL", f"http://127.0.0.1:{server.server_port}/sets/")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def zenodo(server, monkeypatch):
    monkeypatch.setattr(download, "ZENODO_URL", f"http://127.0.0.1:{server.server_port}/records")
    monkeypatch.delenv("TSIR_ARCHIVE_URL")
    return server


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """Start each test with an empty cache and no folder of data."""
    folder = tmp_path_factory.mktemp("cache") / "not-yet-made"
    monkeypatch.setenv("TSIR_CACHE", str(folder))
    monkeypatch.delenv("TSIR_DATA", raising=False)
    return folder


# Names


def test_table_3_names_the_paper_sets():
    assert len(PAPER_SETS) == 44
    assert sorted(map(canonical_name, TABLE_3)) == sorted(PAPER_SETS)


def test_no_two_archive_sets_share_a_spelling():
    assert len(ARCHIVE_SETS) == 128 + 30
    assert [canonical_name(name.upper()) for name in ARCHIVE_SETS] == list(ARCHIVE_SETS)


def test_each_set_has_a_record_of_its_own():
    assert len(set(map(int, ARCHIVE_SETS.values()))) == len(ARCHIVE_SETS)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("CinC_ECG_torso", "CinCECGTorso"),
        ("NonInvasiveFatalECG_Thorax2", "NonInvasiveFetalECGThorax2"),
        ("SonyAIBORobotSurface", "SonyAIBORobotSurface1"),
        ("SonyAIBORobotSurfaceII", "SonyAIBORobotSurface2"),
        ("uWaveGestureLibrary_Y", "UWaveGestureLibraryY"),
    ],
)
def test_the_names_in_the_papers_footnotes(old, new):
    assert canonical_name(old) == new


@pytest.mark.parametrize(
    ("typo", "hint"),
    [
        ("GunPiont", "; did you mean GunPoint?"),
        ("50word", "; did you mean FiftyWords?"),
        ("demo-cfb", "; did you mean demo-cbf?"),
        ("pumsp", "; did you mean Pumps?"),
        ("train.csv", ""),
        ("*", ""),
    ],
)
def test_a_typo_gets_a_suggestion_and_no_request(typo, hint, server, tmp_path):
    write_set(tmp_path / "Pumps", "Pumps")
    with pytest.raises(FileNotFoundError) as caught:
        locate(typo, folder=tmp_path)
    assert str(caught.value) == f"{typo}: no such file, and no data set of that name{hint}"
    assert server.requests == []


def test_a_bad_split_is_refused_before_any_request(server):
    with pytest.raises(ValueError, match="'train' or 'test', not 'valid'"):
        locate("GunPoint", "valid")
    assert server.requests == []


# Folders


@pytest.mark.parametrize("place", [".", "{}", "ucr/{}"])
@pytest.mark.parametrize(
    ("on_disk", "asked"),
    [("GunPoint", "gun_point"), ("50words", "FiftyWords"), ("My.Pumps", "MY.PUMPS")],
)
@pytest.mark.parametrize("suffix", [".tsv", "", ".CSV"])
def test_a_set_is_found_in_each_layout(place, on_disk, asked, suffix, tmp_path, monkeypatch):
    files = write_set(tmp_path / place.format(on_disk), on_disk, suffix)
    monkeypatch.setenv("TSIR_DATA", str(tmp_path))
    assert (locate(asked), locate(asked, "test")) == files
    assert find_sets(tmp_path) == {canonical_name(on_disk): files}


def test_the_folder_argument_then_the_variable_then_the_cache(tmp_path, cache, monkeypatch):
    cached, _ = write_set(cache / "Beef", "Beef", ".ts")
    by_variable, _ = write_set(tmp_path / "a", "Beef")
    by_argument, _ = write_set(tmp_path / "b", "Beef")
    assert locate("Beef") == cached
    monkeypatch.setenv("TSIR_DATA", str(tmp_path / "a"))
    assert locate("Beef") == by_variable
    assert locate("Beef", folder=tmp_path / "b") == by_argument


def test_the_shallowest_copy_wins_and_then_the_first(tmp_path):
    write_set(tmp_path / "ucr_pre2015/Beef", "Beef", ".ts")
    first = write_set(tmp_path / "ucr/Beef", "Beef")
    assert find_sets(tmp_path) == {"Beef": first}
    shallow = write_set(tmp_path / "beef", "Beef")
    write_set(tmp_path / "archive/Beef", "Beef")
    assert find_sets(tmp_path) == {"Beef": shallow}


def test_both_splits_come_from_one_place(tmp_path):
    write_set(tmp_path / "a/Beef", "Beef")[1].unlink()
    whole = write_set(tmp_path / "b/Beef", "Beef")
    assert find_sets(tmp_path) == {"Beef": whole}


def test_notes_and_extras_are_passed_over(tmp_path):
    for suffix in (".md", ".txt", ".arff.bak", "_notes.tsv"):
        write_set(tmp_path / "ERing", "ERing", suffix)
    write_set(tmp_path / "ERing", "ERingDimension1", ".arff")
    write_set(tmp_path, "._ERing")
    data = write_set(tmp_path / "ERing", "ERing", ".arff")
    assert find_sets(tmp_path) == {"ERing": data}


def test_a_missing_folder_is_an_error_and_not_a_download(tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere: no such folder"):
        locate("GunPoint", folder=tmp_path / "nowhere")


def test_the_real_archive(archive):
    assert locate("FISH", "test", archive) == archive / "ucr/Fish/Fish_TEST.tsv"
    assert locate("ering", "train", archive) == archive / "uea/ERing/ERing_TRAIN.ts"
    with (archive / "published/irm_table3.csv").open() as table:
        published = [row["dataset"] for row in csv.DictReader(table)]
    assert list(map(canonical_name, TABLE_3)) == published


def test_a_set_on_disk_does_not_import_pooch(tmp_path):
    write_set(tmp_path, "Beef")
    program = "import sys, tsir_ref.data.archive as a; a.locate('Beef'); print(*sys.modules)"
    environment = os.environ | {"TSIR_DATA": str(tmp_path)}
    loaded = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert not {"pooch", "requests"} & set(loaded.split())


# Downloads


def test_one_request_and_one_line_bring_both_splits(server, capfd):
    assert locate("gun_point").read_text() == MEMBERS["GunPoint_TRAIN.ts"]
    assert locate("GunPoint", "test").read_text() == MEMBERS["GunPoint_TEST.ts"]
    assert server.requests == ["/sets/GunPoint.zip"]
    url = f"http://127.0.0.1:{server.server_port}/sets/GunPoint.zip"
    assert capfd.readouterr() == ("", f"Downloading GunPoint from {url}\n")


def test_only_the_two_members_are_kept_wherever_they_lie(server, cache):
    nested = {f"../{name}": text for name, text in MEMBERS.items()}
    server.reply = reply(zip_of(nested | {"GunPoint.txt": "notes", "../../stray": ""}))
    locate("GunPoint")
    assert files_in(cache) == ["GunPoint", *sorted(f"GunPoint/{name}" for name in MEMBERS)]
    assert list(cache.parent.iterdir()) == [cache]


def test_a_half_emptied_cache_is_filled_again(server):
    locate("GunPoint", "test").unlink()
    assert locate("GunPoint", "test").is_file()


FAILURES = {
    "404": (reply(b"", status=404), "the server answered 404"),
    "dropped": (b"", "no connection"),
    "cut-off": (reply(GOOD_ZIP[:99], length=len(GOOD_ZIP)), "the transfer broke off"),
    "truncated": (reply(GOOD_ZIP[:-30]), "not a whole, readable zip"),
    "corrupt": (reply(GOOD_ZIP[:50] + bytes(6) + GOOD_ZIP[56:]), "not a whole, readable zip"),
    "web-page": (reply(b"<html>Not found</html>"), "not a whole, readable zip"),
    "no-members": (reply(zip_of({"README": ""})), "holds no GunPoint_TRAIN and GunPoint_TEST"),
    "one-member": (reply(zip_of({"GunPoint_TRAIN.ts": ""})), "holds no .*GunPoint_TEST"),
    "two-formats": (
        reply(zip_of({"GunPoint_TRAIN.ts": "", "GunPoint_TEST.csv": ""})),
        "one format",
    ),
}


@pytest.mark.parametrize(("bad_reply", "cause"), FAILURES.values(), ids=FAILURES)
def test_a_failure_names_its_cause_and_leaves_nothing(bad_reply, cause, server, cache):
    server.reply = bad_reply
    with pytest.raises(OSError, match=rf"\Acould not download GunPoint from .*{cause}.*\Z"):
        locate("GunPoint")
    assert files_in(cache) == []
    server.reply = reply(GOOD_ZIP)
    assert locate("GunPoint").is_file()


@pytest.mark.parametrize(
    ("name", "spelled", "suffix"),
    [
        ("GunPoint", "gunpoint_{}.TS", ".ts"),
        ("GunPoint", "GunPoint/GunPoint_{}.arff", ".arff"),
        ("GunPoint", "Gun_Point_{}", ""),
        ("AtrialFibrillation", "AtrialFibrilation_{}.ts", ".ts"),
        ("CinCECGTorso", "CinCECGtorso_{}.tsv", ".tsv"),
        ("MixedShapesRegularTrain", "MixedShapes_{}.ts", ".ts"),
        ("StarLightCurves", "StarlightCurves_{}.ts", ".ts"),
    ],
)
def test_other_spellings_and_formats_are_cached_under_todays_name(name, spelled, suffix, server):
    extras = f"{name}_{{}}.txt", f"{name}Dimension1_{{}}.ts", f"{name}_eq_{{}}.ts"
    members = {extra.format(split): "" for extra in extras for split in ("TRAIN", "TEST")}
    server.reply = reply(zip_of(members | {spelled.format(s): s for s in ("TRAIN", "test")}))
    files = {file.name: file.read_text() for file in (locate(name), locate(name, "test"))}
    assert files == {f"{name}_TRAIN{suffix}": "TRAIN", f"{name}_TEST{suffix}": "test"}
    assert len(server.requests) == 1


def test_a_record_brings_the_two_splits_and_no_extras(zenodo):
    files = {name: text.encode() for name, text in MEMBERS.items()}
    zenodo.first = [record({"GunPoint.png": b""} | files), *map(reply, files.values())]
    assert [locate("gun_point", split).read_text() for split in ("train", "test")] == [
        *MEMBERS.values()
    ]
    paths = ["", *(f"/files/{name}/content" for name in MEMBERS)]
    assert zenodo.requests == [f"/records/11191244{path}" for path in paths]
    assert zenodo.agent.startswith("tsir-ref/")


def test_a_record_may_hold_a_zip(zenodo):
    zenodo.first = [record({"GunPoint.png": b"", "Gunpoint.ZIP": GOOD_ZIP})]
    assert locate("GunPoint", "test").read_text() == MEMBERS["GunPoint_TEST.ts"]
    assert zenodo.requests[1:] == ["/records/11191244/files/Gunpoint.ZIP/content"]


BAD_RECORDS = {
    "web-page": ([reply(b"<html>")], "not a record"),
    "other-json": ([reply(b"[]")], "not a record"),
    "no-files": ([record({"GunPoint_TRAIN.ts": b""})], "record holds no"),
    "damaged": (
        [record(dict.fromkeys(MEMBERS, b"whole")), reply(b"whole"), reply(b"torn")],
        "GunPoint_TEST.ts does not match the record's checksum",
    ),
}


@pytest.mark.parametrize(("replies", "cause"), BAD_RECORDS.values(), ids=BAD_RECORDS)
def test_a_bad_record_names_its_cause_and_leaves_nothing(replies, cause, zenodo, cache):
    zenodo.first = list(replies)
    with pytest.raises(OSError, match=f"could not download GunPoint from .*11191244: .*{cause}"):
        locate("GunPoint")
    assert files_in(cache) == []


def test_a_busy_server_is_asked_again_after_a_bounded_pause(server, monkeypatch):
    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    waits = [reply(b"", 429, header=f"Retry-After: {seconds}\r\n") for seconds in (7, 9999)]
    server.first = [reply(b"", 503, header="Retry-After: soon\r\n"), *waits]
    assert locate("GunPoint").is_file()
    assert (len(server.requests), pauses) == (4, [7, 60])


@pytest.mark.parametrize(("status", "requests"), [(503, 5), (404, 1), (403, 1)])
def test_asking_again_has_an_end(status, requests, server):
    server.reply = reply(b"", status)
    with pytest.raises(OSError, match=f"the server answered {status}"):
        locate("GunPoint")
    assert len(server.requests) == requests


def test_no_network(cache):
    with pytest.raises(OSError, match=r"from http://127\.0\.0\.1:.*no connection.*set TSIR_DATA"):
        locate("GunPoint")  # Without the server fixture, the address is a closed port of our own.
    assert files_in(cache) == []


def test_a_silent_server_times_out(server, monkeypatch):
    server.reply = None
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.2)
    with pytest.raises(OSError, match=r"no answer in 0\.2 seconds"):
        locate("GunPoint")


def test_an_oversized_member_is_refused(server, cache, monkeypatch):
    monkeypatch.setattr(download, "MAX_FILE_BYTES", 400)
    with pytest.raises(OSError, match=r"GunPoint_TEST\.ts is over the limit of 400 bytes"):
        locate("GunPoint")
    assert files_in(cache) == []


def test_the_default_cache_is_the_systems(monkeypatch):
    monkeypatch.delenv("TSIR_CACHE")
    assert download.cache_folder() == pooch.os_cache("tsir-ref")
