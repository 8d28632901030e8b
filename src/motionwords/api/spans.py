"""The stretch of a video that a caller asks about."""

import math

from motionwords.errors import SettingError
from motionwords.extraction import Source
from motionwords.model.examples import span_of


def check_span(source: Source) -> None:
    """Raise unless the source's start and end, where given, are times in order."""
    start, end = span_of(source)
    if not 0 <= (start or 0) < (math.inf if end is None else end) or end == math.inf:
        raise SettingError(
            f"The start is {start} and the end is {end}. Give seconds from 0 on, the start first."
        )
