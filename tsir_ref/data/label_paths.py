"""Which file the ``label_file`` option names, for each data file."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

from tsir_ref.data.options import ReadOptions
from tsir_ref.data.tables.column_roles import TableContext
from tsir_ref.messages import build_message, format_options


def find_label_file(data_path: Path, context: TableContext) -> Path:
    """Look in the working directory and then beside the data file.

    A directory's files look beside themselves first. As queries they look nowhere else, since the
    working directory's file may be the training set's.
    """
    label_file = Path(context.options.label_file or "")
    candidates = [label_file, data_path.parent / label_file]
    if context.is_in_directory:
        candidates = candidates[1:] if context.like else candidates[::-1]
    for candidate in candidates:
        if candidate.is_file():
            return candidate
    option = format_options(label_file=str(label_file))
    searched = " or ".join(dict.fromkeys(str(candidate.absolute()) for candidate in candidates))
    raise ValueError(build_message(t"{option}: there is no file {searched}"))


def resolve_label_file(data_path: Path, context: TableContext) -> TableContext:
    """Return the context with the path of this data file's label file, if the option is set."""
    if context.options.label_file is None:
        return context
    options = replace(context.options, label_file=find_label_file(data_path, context))
    return replace(context, options=options)


def get_query_options(
    options: ReadOptions, training_path: Path | None, query_source: str | PathLike[str]
) -> ReadOptions:
    """Return the options for a second data source, which never takes the training set's intervals.

    It keeps ``label_file`` only if it has a file of that name of its own, beside or within it.
    """
    if options.label_file is None:
        return options
    label_file = Path(options.label_file)
    training_files = {label_file.resolve(), *_list_local_files(training_path, label_file)}
    query_path = Path(query_source)
    own_files = _list_local_files(query_path, label_file)
    if not own_files or not training_files.isdisjoint(own_files):
        return replace(options, label_file=None)
    return options if query_path.is_dir() else replace(options, label_file=own_files[0])


def _list_local_files(source: Path | None, label_file: Path) -> list[Path]:
    """Return the label files beside a data file, or anywhere within a directory."""
    if source is None:
        return []
    directories = [source.parent]
    if source.is_dir():
        directories = [directory for directory, _, _ in source.walk(follow_symlinks=True)]
    candidates = (directory / label_file for directory in directories)
    return [candidate.resolve() for candidate in candidates if candidate.is_file()]
