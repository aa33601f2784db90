"""Names for the array types that the package passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Bools = NDArray[np.bool_]
type Symbols = NDArray[np.int16]
"""The output of Dis_Norm."""
type Labels = NDArray[Any]
"""Integers or text."""
