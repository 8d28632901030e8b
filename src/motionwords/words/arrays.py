"""The array type that all of this package computes in."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
