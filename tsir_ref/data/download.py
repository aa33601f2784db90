"""Download a set into the cache: from its Zenodo record, or from a mirror of zips."""

import hashlib
import json
import os
import re
import shutil
import sys
import zlib
from collections.abc import Container, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote
from zipfile import BadZipFile, ZipFile

lazy import pooch
lazy from requests import Session, exceptions
lazy from requests.adapters import HTTPAdapter
lazy from urllib3 import Retry
lazy from urllib3.exceptions import InvalidHeader

from tsir_ref.data.atomic import write_atomically
from tsir_ref.data.names import ARCHIVE_SETS, SUFFIXES, canonical_name
from tsir_ref.version import __version__

ZENODO_URL = "https://zenodo.org/api/records"
TIMEOUT_SECONDS = 30  # Of silence: a slow download that keeps moving is never cut off.
MAX_FILE_BYTES = 4 * 2**30
BUSY = (429, 502, 503, 504)
RETRIES, BACKOFF_SECONDS = 4, 2
LONGEST_PAUSE = 60  # Seconds. Zenodo counts requests by the minute.


def fetch(name: str) -> tuple[Path, Path]:
    """The cached training and test files of an archive set, downloaded if either is missing."""
    folder = cache_folder() / name
    cached = [file.name for file in folder.glob("*")]
    train, test = _pair(name, cached) or _install(name, folder)
    return folder / train, folder / test


def cache_folder() -> Path:
    """``TSIR_CACHE``, or else the system's usual place for caches."""
    if chosen := os.environ.get("TSIR_CACHE"):
        return Path(chosen).expanduser()
    return Path(pooch.os_cache("tsir-ref"))


def source_url(name: str) -> str:
    """A set's zip under ``TSIR_ARCHIVE_URL``, or else its record on Zenodo."""
    mirror = os.environ.get("TSIR_ARCHIVE_URL")
    return f"{mirror.rstrip('/')}/{name}.zip" if mirror else f"{ZENODO_URL}/{ARCHIVE_SETS[name]}"


def _pair(name: str, filenames: Container[str]) -> list[str]:
    """The training and test files in the best format that has both, if any has."""
    pairs = ([f"{name}_TRAIN{suffix}", f"{name}_TEST{suffix}"] for suffix in SUFFIXES)
    return next((pair for pair in pairs if all(file in filenames for file in pair)), [])


def _splits_among(name: str, paths: Iterable[str]) -> dict[str, str]:
    """From the pair's names in the cache to its paths, in whatever spelling, at the source."""
    found = {}
    for path in paths:
        parts = re.fullmatch(r"(.+)(_TRAIN|_TEST)(.*)", PurePosixPath(path).name, re.IGNORECASE)
        if parts and canonical_name(parts[1]) == name:
            found[name + parts[2].upper() + parts[3].lower()] = path
    return {filename: found[filename] for filename in _pair(name, found)}


def _install(name: str, folder: Path) -> list[str]:
    """Work beside ``folder`` and rename at the end, so that it only ever holds whole files."""
    url = source_url(name)
    print(f"Downloading {name} from {url}", file=sys.stderr)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent, prefix=".tsir-") as scratch:
            reply = _download(url, Path(scratch, "reply"))
            drafts = _extract(name, reply) if url.endswith(".zip") else _of_record(name, url, reply)
            folder.mkdir(exist_ok=True)
            for draft in drafts:
                with write_atomically(folder / draft.name) as synced:
                    draft.replace(synced)
            return [draft.name for draft in drafts]
    except OSError as error:
        advice = "try again, or set TSIR_DATA to a folder that holds it"
        raise OSError(f"could not download {name} from {url}: {error}; {advice}") from error


def _of_record(name: str, url: str, record: Path) -> list[Path]:
    """Download the two splits beside the record, which lists either them or a zip of them."""
    try:
        sums = {file["key"]: file["checksum"] for file in json.loads(record.read_bytes())["files"]}
    except (ValueError, LookupError, TypeError) as error:
        raise OSError("the reply is not a record with a list of files") from error

    def download(key: str, filename: str) -> Path:
        draft = _download(f"{url}/files/{quote(key)}/content", record.with_name(filename))
        with draft.open("rb") as file:
            md5 = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False))
        if sums[key] != f"md5:{md5.hexdigest()}":
            raise OSError(f"{key} does not match the record's checksum")
        return draft

    if splits := _splits_among(name, sums):
        return [download(key, filename) for filename, key in splits.items()]
    for key in sums:
        if canonical_name(key.lower().removesuffix(".zip")) == name:
            return _extract(name, download(key, "zip"))
    raise OSError(f"the record holds no {name}_TRAIN and {name}_TEST, and no {name}.zip")


def _download(url: str, target: Path) -> Path:
    # The messages of requests' exceptions are too long to show.
    try:
        with _session() as session, session.get(url, stream=True, timeout=TIMEOUT_SECONDS) as reply:
            if not reply.ok:
                raise OSError(f"the server answered {reply.status_code}")
            with target.open("wb") as file:
                file.writelines(reply.iter_content(2**16))
    except exceptions.SSLError as error:
        raise OSError("no secure connection to the server") from error
    except exceptions.ConnectionError as error:
        raise OSError("no connection to the server") from error
    except exceptions.Timeout as error:
        raise OSError(f"no answer in {TIMEOUT_SECONDS} seconds") from error
    except exceptions.ChunkedEncodingError as error:
        raise OSError("the transfer broke off") from error
    return target


def _session() -> Any:
    """It asks a busy server again. Any other failure is reported at once."""

    class Bounded(Retry):
        def parse_retry_after(self, retry_after: str) -> float:
            with suppress(InvalidHeader):
                return min(super().parse_retry_after(retry_after), LONGEST_PAUSE)
            return 0  # which leaves the pause to the backoff

    retry = Bounded(
        RETRIES, connect=0, read=False, other=0,
        status_forcelist=BUSY, backoff_factor=BACKOFF_SECONDS, raise_on_status=False,
    )  # fmt: skip
    session = Session()
    session.headers["User-Agent"] = f"tsir-ref/{__version__}"  # Zenodo may refuse the default.
    for scheme in "http://", "https://":
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    return session


def _extract(name: str, zipped: Path) -> list[Path]:
    """Copy the splits out beside the zip. We name the copies, so no path in the zip is followed."""
    try:
        with ZipFile(zipped) as archive:
            if not (splits := _splits_among(name, archive.namelist())):
                raise OSError(f"the zip holds no {name}_TRAIN and {name}_TEST of one format")
            for filename, member in splits.items():
                if archive.getinfo(member).file_size > MAX_FILE_BYTES:  # zipfile stops there.
                    raise OSError(f"{filename} is over the limit of {MAX_FILE_BYTES:,} bytes")
                with archive.open(member) as source, zipped.with_name(filename).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
    except (BadZipFile, EOFError, zlib.error, RuntimeError) as error:
        # zipfile raises RuntimeError for a password or an unknown compression method.
        raise OSError("the reply is not a whole, readable zip") from error
    return [zipped.with_name(filename) for filename in splits]
