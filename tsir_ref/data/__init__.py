"""Labelled series from files, directories, data frames and seeded generators.

Each name is imported on first use, so that opening a model imports no table reader.
"""

lazy from tsir_ref.data.atomic import write_atomically as write_atomically
lazy from tsir_ref.data.dataset import Dataset as Dataset
lazy from tsir_ref.data.files import has_test_split as has_test_split
lazy from tsir_ref.data.files import load as load
lazy from tsir_ref.data.files import read as read
lazy from tsir_ref.data.generators import BUILT_IN as BUILT_IN
lazy from tsir_ref.data.generators import make_cbf as make_cbf
lazy from tsir_ref.data.generators import make_control_charts as make_control_charts
lazy from tsir_ref.data.generators import make_two_patterns as make_two_patterns
lazy from tsir_ref.data.options import ReadOptions as ReadOptions
lazy from tsir_ref.data.saving import check_saveable as check_saveable
lazy from tsir_ref.data.saving import save as save
lazy from tsir_ref.data.tables.fields import as_cell as as_cell
