"""Reading large files, against NumPy and aeon."""

import tracemalloc
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from aeon.datasets import load_from_ts_file
from harness import heading, seconds, show_race, verdict

from tsir_ref import load, save

SIZE = 25_000_000


def large_copy(source, folder):
    """A real file with its series repeated up to 25 MB."""
    head, tag, rows = source.read_text().rpartition("@data\n")
    rows = rows.strip() + "\n"
    file = Path(folder, source.name)
    file.write_text(head + tag + rows * round(SIZE / len(rows)))
    return file


def race(file, peer, read):
    np.testing.assert_array_equal(np.squeeze(read(file)[0]), load(file)[0])
    ours, theirs = (seconds(partial(reader, file), 3) for reader in (load, read))
    return show_race(file.name.replace("_TRAIN", ""), ours, peer, theirs)


def read_with_numpy(file):
    table = np.loadtxt(file, delimiter="\t")
    return table[:, 1:], table[:, 0]


def loading_row(archive):
    heading("Loading 25 MB")
    with TemporaryDirectory() as folder:
        names = "ItalyPowerDemand", "GunPoint", "Haptics"  # 24, 150 and 1,092 points
        tables = [large_copy(archive.file(name, "TRAIN"), folder) for name in names]
        slowest = 1 / min(race(file, "loadtxt", read_with_numpy) for file in tables)
        univariate = Path(folder, "GunPoint.ts")
        save(univariate, *load(tables[1]))
        files = univariate, large_copy(archive.file("BasicMotions", "TRAIN"), folder)
        least = min(race(file, "aeon", lambda f: load_from_ts_file(str(f))) for file in files)
    met = [
        verdict(f".tsv at most {slowest:.2f}x loadtxt's time (target 1.5x)", slowest <= 1.5),
        verdict(f".ts at least {least:.1f}x as fast as aeon (target 2x)", least >= 2),
    ]
    return all(met)


def write_log(file, rows, channels, dated):
    i, rng = np.arange(rows), np.random.default_rng(0)
    time = pd.date_range("2024-01-01", periods=rows, freq="20ms") if dated else i % 200 * 20
    columns = {"time": time, "label": np.array(["wave", "tap"])[i // 200 % 2]}
    if channels > 1:
        columns |= {"subject": np.char.add("s", (i // 100_000).astype(str)), "recording": i // 200}
    columns |= {f"ch{k}": rng.normal(size=rows).round(3) for k in range(channels)}
    pd.DataFrame(columns).to_csv(file, index=False)


def peak_memory(file):
    """What loading adds at most, as a multiple of the values that it returns."""
    tracemalloc.start()
    values = load(file)[0].nbytes
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / values


def logs_row(archive):
    heading("Loading a log of about 100 MB")
    times, peaks = [], []
    with TemporaryDirectory() as folder:
        for rows, channels, dated in (6_400_000, 1, 0), (1_800_000, 6, 0), (1_800_000, 3, 1):
            write_log(file := Path(folder, "log.csv"), rows, channels, dated)
            ours, theirs = (seconds(partial(read, file), 3) for read in (load, pd.read_csv))
            name = f"channels: {channels}" + ", with dates" * dated
            times.append(1 / show_race(name, ours, "pandas", theirs))
            peaks.append(peak_memory(file))
            print(f"  {'':26}{times[-1]:.2f}x the time, and {peaks[-1]:.1f}x the values' memory")
    text = f"at most {max(times):.2f}x the time (target 2x) and {max(peaks):.1f}x the memory (4x)"
    return verdict(text, max(times) <= 2 and max(peaks) <= 4)


ROWS = frozendict(loading=loading_row, logs=logs_row)
