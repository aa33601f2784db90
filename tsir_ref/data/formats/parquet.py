"""A Parquet file as a `Table`, through the optional pyarrow package."""

from importlib.util import find_spec
from pathlib import Path

lazy import pyarrow as pa
lazy import pyarrow.parquet as pq

from tsir_ref.data.series import check_bytes, check_values
from tsir_ref.data.tables.frames import convert_frame
from tsir_ref.data.tables.table import Table


def read_parquet(path: Path) -> Table:
    if find_spec("pyarrow") is None:
        raise ImportError(
            f"{path}: Parquet needs pyarrow, the 'parquet' extra: pip install pyarrow"
        )
    with path.open("rb") as stream:
        try:
            file = pq.ParquetFile(stream)
            _check_limits(file.metadata)
            frame = file.read().to_pandas(date_as_object=False)
        except (pa.ArrowException, OSError, KeyError) as error:
            raise ValueError(f"not a readable Parquet file: {error}") from None
    return convert_frame(frame)


def _check_limits(metadata: pq.FileMetaData) -> None:
    """Check the uncompressed size that the footer declares."""
    row_groups = map(metadata.row_group, range(metadata.num_row_groups))
    check_bytes(sum(row_group.total_byte_size for row_group in row_groups))
    check_values(metadata.num_rows * metadata.num_columns)
