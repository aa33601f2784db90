"""Data, timing and printing for every benchmark."""

from statistics import geometric_mean
from typing import NamedTuple

from timing import seconds as seconds

from tsir_ref import band_radius, fill_gaps, load

# The kernels' constants were chosen on the first list only.
TUNED = (
    "ItalyPowerDemand SyntheticControl MedicalImages SwedishLeaf CBF GunPoint Adiac FiftyWords "
    "Fish Lightning2 Haptics CinCECGTorso"
).split()
HELD_OUT = (
    "Crop PhalangesOutlinesCorrect TwoPatterns FaceAll Plane Wafer Strawberry ToeSegmentation1 "
    "CricketX OSULeaf Ham Herring"
).split()
UNEQUAL = ["PickupGestureWiimoteZ", "GesturePebbleZ1", "JapaneseVowels"]


class Split(NamedTuple):
    X: object
    y: object
    queries: object
    answers: object

    @property
    def length(self):
        return max(series.shape[-1] for series in self.X)

    @property
    def radius(self):
        return band_radius(0.1, self.length)

    def limited_to(self, cells):
        """With only as many queries as brute force can answer in about that many cells."""
        each = sum(series.size for series in self.X) * (2 * self.radius + 1)
        count = max(1, int(cells / each))
        return self._replace(queries=self.queries[:count], answers=self.answers[:count])


class Archive(NamedTuple):
    folder: object

    def file(self, name, split):
        paths = sorted(self.folder.glob(f"**/{name}/{name}_{split}.ts*"))
        return next(path for path in paths if "ucr_pre2015" not in path.parts)

    def names(self, collection):
        return sorted(path.name for path in (self.folder / collection).iterdir() if path.is_dir())

    def __call__(self, name):
        paths = self.file(name, "TRAIN"), self.file(name, "TEST")
        (X, y), (queries, answers) = map(load, paths)
        return Split(fill_gaps(X)[0], y, fill_gaps(queries)[0], answers)


def heading(text):
    print(f"\n{text}", flush=True)


def show_race(name, ours, peer, theirs):
    times = f"{ours * 1e3:10.3f} ms   {peer:>12} {theirs * 1e3:10.3f} ms"
    print(f"  {name:26}{times} {theirs / ours:7.1f}x", flush=True)
    return theirs / ours


def verdict(text, met):
    print(f"  {text}: {'met' if met else 'MISSED'}", flush=True)
    return met


def summarize(ratios, mean, each=0):
    got, least = geometric_mean(ratios), min(ratios)
    text = f"geometric mean {got:.1f}x (target {mean}x), least {least:.1f}x"
    return verdict(text + (f" (target {each}x)" if each else ""), got >= mean and least >= each)
