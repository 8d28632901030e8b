"""Many videos at once: on local processes or a Dask cluster, through the descriptor cache.

Importing this package loads no decoder and no compiler. Only the workers need those.
"""

from motionwords.extraction.pieces import PIECE_SECONDS, Outcome, Piece, Source
from motionwords.extraction.running import Compute, Described, Extraction

__all__ = ["PIECE_SECONDS", "Compute", "Described", "Extraction", "Outcome", "Piece", "Source"]
