"""The dense descriptors without the wait: the square is placed before the next motion is known."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

from motionwords.features.dense import Dense
from motionwords.features.dense.follower import Follower
from motionwords.features.dense.steps import Step, steps_between
from motionwords.features.descriptors import Description, Extractor
from motionwords.video.frames import Frame


@dataclass(frozen=True)
class PromptDense(Dense):
    """Looks one step ahead, which gives each descriptor a third of a second sooner."""

    def describe(self, frames: Iterable[Frame]) -> Iterator[Description]:
        follower = follower_for(self)
        for step in steps_between(frames, steady=self.steady):
            yield from follower.push(step)
        yield from follower.finish()


class _PromptFollower(Follower):
    def push(self, step: Step) -> list[Description]:
        ready = super().push(step)
        while len(self._waiting) > 1:
            ready += self._vote(*self._waiting.popleft())
        return ready


def follower_for(settings: Dense) -> Follower:
    """A follower that waits as long as the settings do."""
    return (_PromptFollower if isinstance(settings, PromptDense) else Follower)(settings)


def prompt(extractor: Any) -> Extractor:
    """The extractor, with a prompt one in place of any dense one in it."""
    if isinstance(extractor, Dense):
        return PromptDense(*(getattr(extractor, own.name) for own in fields(Dense)))
    is_wrapper = hasattr(extractor, "inner")
    return replace(extractor, inner=prompt(extractor.inner)) if is_wrapper else extractor
