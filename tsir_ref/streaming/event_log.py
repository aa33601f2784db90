"""Spot events in a log as it is read, with their times, and score them against its labels."""

from bisect import bisect
from collections.abc import Callable, Iterator
from itertools import pairwise
from reprlib import repr as brief
from typing import Any, NamedTuple

import numpy as np

from tsir_ref.data.tables.table import Runs
from tsir_ref.messages import build_message, format_options
from tsir_ref.streaming.clock_tracker import MAX_PACKET_LENGTH, SECONDS, TimeFault
from tsir_ref.streaming.detector import Event
from tsir_ref.streaming.labelled_stream import find_class_index
from tsir_ref.streaming.metrics import EventScore
from tsir_ref.streaming.reader import Chunk, StreamSource
from tsir_ref.streaming.spotter import Spotter
from tsir_ref.types import Floats, Ints

type EventRow = dict[str, Any]

MAX_RETURN_DISTANCE = 1000
"""An id that comes back within this many rows of a short run takes turns with other ids."""


class RowSelection(NamedTuple):
    """Some rows of a chunk, whose first row has the number ``first_row`` in the stream."""

    chunk: Chunk
    first_row: int
    rows: Ints


class Track:
    """One spotter, with the rows that it was given. Its events count only those rows.

    Attributes:
        plotted_values: Its first samples, as many as ``plot_length`` longest windows hold.
    """

    def __init__(self, spotter: Spotter, source: StreamSource, plot_length: int) -> None:
        self.spotter = spotter
        self.recording_id: object = None
        self.last_row = 0
        self.spotted: list[Event] = []
        self.plotted_values: list[Floats] = []
        self._source = source
        self._plot_length = plot_length
        self._plotted_count = 0
        self._label_changes: list[tuple[int, str]] = []
        self._selections: list[RowSelection] = []
        self._first_samples: list[int] = []
        """Of each of ``_selections``, which are kept while an event may start in them."""

    def push(self, selection: RowSelection) -> list[EventRow]:
        chunk, first_row, rows = selection
        spotter = self.spotter
        expired_count = max(0, bisect(self._first_samples, spotter.get_first_open_sample()) - 1)
        del self._selections[:expired_count]
        del self._first_samples[:expired_count]
        self._selections.append(selection)
        self._first_samples.append(spotter.samples)
        self.last_row = first_row + int(rows[-1])
        if chunk.labels is not None:
            self._record_labels(Runs.from_values(chunk.labels[rows]))
        values = chunk.values[:, rows]
        times = None if chunk.times is None else chunk.times[rows]
        has_all_samples = self._plotted_count == spotter.samples
        events = spotter.push_values(values, times, self._source.time_format or SECONDS)
        room = self._plot_length * spotter.delay - self._plotted_count
        if has_all_samples and room > 0:
            self.plotted_values.append(values[:, :room])
            self._plotted_count += min(room, len(rows))
        return self._report(events)

    def finish(self) -> list[EventRow]:
        return self._report(self.spotter.finish())

    @property
    def has_labels(self) -> bool:
        return any(text for _, text in self._label_changes)

    def get_labelled_events(self) -> list[Event]:
        """Without a background class, the labels that the model does not know are background."""
        model = self.spotter.model
        texts = {text for _, text in self._label_changes}
        indices = {text: find_class_index(model.classes_, text) for text in texts}
        events = []
        for (start, text), (end, _) in pairwise([*self._label_changes, (self.spotter.samples, "")]):
            if text and (index := indices[text]) != model.background:
                label = text if index is None else model.classes_.tolist()[index]
                events.append(Event(start, end, label))
        return events

    def _record_labels(self, runs: Runs) -> None:
        changes = self._label_changes
        for row, text in zip(runs.starts.tolist(), runs.values, strict=True):
            if text is not None and not (changes and changes[-1][1] == text):
                changes.append((self.spotter.samples + row, text))

    def _locate_sample(self, sample: int) -> tuple[RowSelection, int]:
        """Return the selection that holds a sample, and the sample's row in its chunk."""
        index = bisect(self._first_samples, sample) - 1
        selection = self._selections[index]
        return selection, int(selection.rows[sample - self._first_samples[index]])

    def _report(self, events: list[Event]) -> list[EventRow]:
        """Warn of faults in the times, and return the events in the stream's row numbers."""
        for sample, fault in self.spotter.pop_time_faults():
            (chunk, *_), row = self._locate_sample(sample)
            time = brief(chunk.get_time_text(row))
            if fault is TimeFault.JUMP:
                chunk.warn(row, f"time jumps to {time}; no event spans that")
            else:
                chunk.warn(row, f"time steps back to {time}; the row was kept in its position")
        self.spotted += events
        return list(map(self._build_row, events))

    def _build_row(self, event: Event) -> EventRow:
        first_selection, first_row = self._locate_sample(event.start)
        last_selection, last_row = self._locate_sample(event.end - 1)
        row = {
            "start": first_selection.first_row + first_row,
            "end": last_selection.first_row + last_row + 1,
            "label": event.label,
            "confidence": event.confidence,
        }
        if self._source.time_format:
            row["start_time"] = first_selection.chunk.get_time_text(first_row)
            row["end_time"] = last_selection.chunk.get_time_text(last_row)
        if self._source.is_interleaved:
            row["id"] = self.recording_id
        return row


class EventRecorder:
    """Gives each recording's rows to a `Track`. Only ids that take turns need more than one.

    Args:
        create_spotter: Returns a new spotter for the model.
        source: The stream that the chunks come from.
        plot_length: How many longest windows of the first track's samples to keep.
    """

    def __init__(
        self, create_spotter: Callable[[], Spotter], source: StreamSource, plot_length: int = 0
    ) -> None:
        self.tracks = [Track(create_spotter(), source, plot_length)]
        self._create_spotter = create_spotter
        self._source = source
        self._open_tracks: dict[object, Track] = {}
        self._row_count = 0
        self._timeout = 0
        """The rows without an id after which its recording ends. It is 0 until ids take turns."""
        self._last_runs: dict[object, tuple[int, int]] = {}
        """The first row and the end of each recent id's latest run."""

    @property
    def header(self) -> list[str]:
        names = ["start", "end", "label", "confidence"]
        if self._source.time_format:
            names += ["start_time", "end_time"]
        return [*names, "id"] if self._source.is_interleaved else names

    def push(self, chunk: Chunk) -> list[EventRow]:
        """Return the events that this chunk makes certain."""
        event_rows = []
        for recording_id, rows in self._split_by_id(chunk):
            if recording_id not in self._open_tracks:
                if not self._timeout:
                    event_rows += self.finish()
                self._open_track(recording_id)
            selection = RowSelection(chunk, self._row_count, rows)
            event_rows += self._open_tracks[recording_id].push(selection)
        self._row_count += chunk.values.shape[1]
        event_rows += self._close_idle_tracks()
        return sorted(event_rows, key=lambda row: row["end"])

    def finish(self) -> list[EventRow]:
        event_rows = [row for track in self._open_tracks.values() for row in track.finish()]
        self._open_tracks.clear()
        return sorted(event_rows, key=lambda row: row["end"])

    @property
    def spotters(self) -> list[Spotter]:
        return [track.spotter for track in self.tracks]

    def compute_score(self) -> EventScore | None:
        if not any(track.has_labels for track in self.tracks):
            return None
        scores = [
            EventScore.of(track.spotted, track.get_labelled_events(), track.spotter.samples)
            for track in self.tracks
        ]
        return EventScore(*map(sum, zip(*scores, strict=True)))

    def list_notes(self) -> list[str]:
        spotters = self.spotters
        model = spotters[0].model
        notes = list(dict.fromkeys(note for spotter in spotters for note in spotter.notes))
        if model.sample_rate and not self._source.has_known_rate:
            option = format_options(sample_rate=...)
            notes.append(
                build_message(
                    t"its sample rate is unknown, so it was taken to be the model's "
                    t"{model.sample_rate:g} Hz; if it is not, pass {option}"
                )
            )
        labels = {event.label for track in self.tracks for event in track.get_labelled_events()}
        if unknown := sorted(labels - set(model.classes_.tolist())):
            notes.append(
                f"the model lacks the labels {brief(unknown)}; they count as missed events"
            )
        novel_count = sum(spotter.novel for spotter in spotters)
        window_count = sum(spotter.windows for spotter in spotters)
        if model.background is not None and 2 * novel_count > window_count:
            notes.append(
                "most of it is unlike the training stream; check its units, its sample rate and "
                "the sensor's position"
            )
        return notes

    def _split_by_id(self, chunk: Chunk) -> Iterator[tuple[object, Ints]]:
        """Yield each run of one id; or if ids take turns, all the rows of each id."""
        all_rows = np.arange(chunk.values.shape[1])
        if chunk.ids is None:
            yield None, all_rows
            return
        runs = Runs.from_values(chunk.ids)
        self._update_timeout(runs, len(all_rows))
        if self._timeout:
            for recording_id in dict.fromkeys(runs.values):
                yield recording_id, np.flatnonzero(chunk.ids == recording_id)
        else:
            yield from zip(runs.values, np.split(all_rows, runs.starts[1:]), strict=True)

    def _update_timeout(self, runs: Runs, row_count: int) -> None:
        bounds = self._row_count + np.append(runs.starts, row_count)
        for recording_id, (start, end) in zip(runs.values, pairwise(bounds.tolist()), strict=True):
            last_start, last_end = self._last_runs.pop(recording_id, (start, start))
            if last_end == start:  # the same run, continued
                start = last_start
            elif last_end - last_start <= MAX_PACKET_LENGTH:
                self._timeout = MAX_RETURN_DISTANCE
            self._last_runs[recording_id] = start, end
            oldest_id = next(iter(self._last_runs))
            if end - self._last_runs[oldest_id][1] > MAX_RETURN_DISTANCE:
                del self._last_runs[oldest_id]

    def _open_track(self, recording_id: object) -> None:
        """Use a closed track again, so that their number is that of the simultaneous ids."""
        open_tracks = self._open_tracks.values()
        track = next((track for track in self.tracks if track not in open_tracks), None)
        if track is None:
            track = Track(self._create_spotter(), self._source, plot_length=0)
            self.tracks.append(track)
        track.recording_id = recording_id
        self._open_tracks[recording_id] = track

    def _close_idle_tracks(self) -> list[EventRow]:
        """End the recordings that have had no row within the timeout."""
        event_rows = []
        for recording_id, track in list(self._open_tracks.items()):
            if self._row_count - 1 - track.last_row > self._timeout:
                event_rows += self._open_tracks.pop(recording_id).finish()
        return event_rows
