"""How often each action happened, and for how long."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from motionwords.records import Timeline


class Share(NamedTuple):
    """One action's number of spans, and their total and mean length in seconds."""

    label: str
    spans: int
    total: float
    mean: float


def time_budget(timelines: Iterable[Timeline]) -> list[Share]:
    """A share for each action that occurs, the longest first."""
    lengths = defaultdict(list)
    for timeline in timelines:
        for span in timeline.spans:
            lengths[span.label].append(span.end - span.start)
    shares = [
        Share(label, len(own), sum(own), sum(own) / len(own)) for label, own in lengths.items()
    ]
    return sorted(shares, key=lambda share: (-share.total, share.label))
