"""Read a set as the commands and ``compare`` need it: gaps filled, and fit to be compared."""

from dataclasses import replace

import numpy as np

from tsir_ref.collection import insisting
from tsir_ref.data.dataset import Dataset, Schema
from tsir_ref.data.files import read
from tsir_ref.data.gaps import fill_gaps
from tsir_ref.data.label_paths import get_query_options
from tsir_ref.data.options import ReadOptions
from tsir_ref.messages import build_message, format_options, prefix_errors
from tsir_ref.text import counted
from tsir_ref.validation import as_collection


def filled(data: Dataset, name: str) -> Dataset:
    with prefix_errors(name):
        X, gaps = fill_gaps(data.X)
    notes = [f"filled {counted(gaps, 'gap')}"] if gaps else []
    return replace(data, X=as_collection(insisting(X), name), name=name).noting(*notes)


def read_queries(source: str, options: ReadOptions, like: Schema) -> Dataset:
    queries = filled(read(source, "test", options, like), source)
    with prefix_errors(source):
        like.channel_order(None, queries.series.channels)
        if queries.series.longest > like.longest:
            advice = build_message(
                t"to split a long recording, pass {format_options(cut=like.longest)}"
            )
        else:
            advice = build_message(
                t"if time runs down the rows, pass {format_options(layout='long')}"
            )
        like.check_lengths(queries.series, advice, queries.ids)
    if queries.y is not None and (unseen := ~np.isin(queries.y, like.classes)).any():
        return queries.noting(
            f"the training set lacks the class of {unseen.sum():,} series, such as "
            f"{str(queries.y[unseen][0])!r}; they count as errors"
        )
    return queries


def read_test_set(source: str, options: ReadOptions, train: Dataset) -> Dataset:
    """Labelled queries, of which some at least are new."""
    query_options = get_query_options(options, train.path, source)
    test = read_queries(source, query_options, train.schema)
    if test.y is None and options.label_file is not None:
        option = format_options(label_file=...)
        raise ValueError(
            build_message(
                t"{source} has no labels, and {option} gives the training set's; give it a label "
                t"column, or move it to another directory with its own label file of that name"
            )
        )
    seen = {series.tobytes() for series in train.series}
    repeats = sum(series.tobytes() in seen for series in test.series)
    if repeats == len(test.labels):
        raise ValueError(
            f"every series of {source} is in the training set, so it cannot measure the error"
        )
    return test.noting(f"{repeats:,} series are also in the training set") if repeats else test
