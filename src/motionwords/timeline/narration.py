"""From summaries to events. A file and a camera differ only in how long a decision may wait."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from motionwords.model.trained import Model
from motionwords.records import Span
from motionwords.timeline.actors.company import Party
from motionwords.timeline.events import Announcer, Event, meets
from motionwords.timeline.judges import ClipJudge, SpanJudge, Verdict
from motionwords.timeline.rules import Rules
from motionwords.timeline.smoothing import Smoother
from motionwords.timeline.summaries import Summary
from motionwords.words.arrays import Floats

RECORDED_LAG = 300  # ticks


class Narrator:
    """Tells what one actor, or the whole view, is doing. Takes a summary a tick."""

    def __init__(self, model: Model, rules: Rules, *, live: bool) -> None:
        spans, labels = model.spans, model.labels
        self._judge = SpanJudge(spans, live=live) if spans else ClipJudge(labels, live=live)
        self._rules = rules
        self._lag = 0 if live else RECORDED_LAG
        self._threads: list[_Thread] = []
        self._expected: int | None = None

    def push(self, summary: Summary) -> Iterator[Event]:
        """Take the next tick."""
        for verdict in self._judge.push(summary):
            yield from self._weigh(verdict)

    def finish(self) -> Iterator[Event]:
        """End every action."""
        for verdict in self._judge.finish():
            yield from self._weigh(verdict)
        yield from self._wind_up()

    def _weigh(self, verdict: Verdict) -> Iterator[Event]:
        if verdict.tick != self._expected:  # nothing goes on across a cut or a gap
            yield from self._wind_up()
            self._threads = [
                _Thread(
                    Smoother(chain, self._lag), Announcer(tier.labels, self._rules, verdict.tick)
                )
                for tier, chain in zip(self._judge.tiers, self._judge.chains, strict=True)
            ]
        self._expected = verdict.tick + 1
        by_tier = zip(self._threads, verdict.probabilities, verdict.evidence, strict=True)
        for thread, probabilities, evidence in by_tier:
            yield from thread.push(probabilities, evidence, verdict.may_start)

    def _wind_up(self) -> Iterator[Event]:
        while self._threads:
            yield from self._threads.pop().finish()


class _Thread:
    """One tier, through one unbroken stretch of time."""

    def __init__(self, smoother: Smoother, announcer: Announcer) -> None:
        self._smoother = smoother
        self._announcer = announcer
        self._undecided: deque[Floats] = deque()

    def push(self, probabilities: Floats, evidence: Floats, may_start: bool) -> Iterator[Event]:
        self._undecided.append(probabilities)
        return self._announce(self._smoother.push(evidence, may_start=may_start))

    def finish(self) -> Iterator[Event]:
        yield from self._announce(self._smoother.finish())
        yield from self._announcer.finish()

    def _announce(self, classes: list[int]) -> Iterator[Event]:
        for kind in classes:
            yield from self._announcer.push(kind, self._undecided.popleft())


def narrate(
    model: Model,
    rules: Rules,
    followed: Iterable[tuple[Party, Summary | None]],
    name: Callable[[Party], str],
    *,
    live: bool,
) -> Iterator[Event]:
    """Every party's events, from what `follow` gives."""
    narrators: dict[Party, Narrator] = defaultdict(lambda: Narrator(model, rules, live=live))
    for party, summary in followed:
        narrator = narrators[party]
        for kind, span in narrator.push(summary) if summary else narrator.finish():
            yield Event(kind, replace(span, actor=name(party) or None))
        if not summary:
            del narrators[party]


def spans_of(events: Iterable[Event], rules: Rules, end: float) -> tuple[Span, ...]:
    """The finished actions that meet the rules, in order, in a recording that stops at `end`."""
    ended = (replace(span, end=min(span.end, end)) for kind, span in events if kind == "end")
    kept = (span for span in ended if meets(rules, span))
    return tuple(sorted(kept, key=lambda span: (span.start, span.actor or "", span.label)))
