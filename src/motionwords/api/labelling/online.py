"""A model that follows the labels as they change: describing, refitting and assessing."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from motionwords.api.labelling.assessing import Assessment, assess
from motionwords.api.labelling.background import BackgroundTask
from motionwords.api.labelling.describing import Descriptions, describe
from motionwords.api.labelling.document import Document
from motionwords.api.labelling.folder import VideoFolder
from motionwords.api.labelling.learning import Guesser, Learner, on_one_thread
from motionwords.api.labelling.pool import LabelBeliefs, MomentPool
from motionwords.errors import VideoError
from motionwords.features.streams import Stream
from motionwords.models.scene import Scene
from motionwords.models.segmenter import Segmenter
from motionwords.models.step_training import StepModels
from motionwords.records import Region
from motionwords.store import FeatureStore

_GROWTH = 1.3  # by which the labels grow before a full fit, and the score, are made anew
_POOL_GROWTH = 2.0
_HEAD_START_SECONDS = 1.0  # for the page, if there are labels for it to show
_REST_SECONDS, _PAUSE_SECONDS, _MOST_WAIT_SECONDS = 0.3, 4.0, 2.0


@dataclass(frozen=True)
class Footage:
    """What has been described within some regions: by our streams, and by a given model's."""

    regions: tuple[Region, ...] = ()
    descriptions: Descriptions = field(default_factory=dict)
    for_given: Descriptions = field(default_factory=dict)
    is_whole: bool = False


@dataclass(frozen=True, eq=False)
class _FullFit:
    models: StepModels
    document: Document
    pool: MomentPool


@dataclass(frozen=True, eq=False)
class Learned:
    """A pool, and the fit on it to the labels of a `document`, if those were enough."""

    document: Document
    pool: MomentPool
    full_fit: _FullFit | None
    guesser: Guesser | None = None
    beliefs: LabelBeliefs | None = None


class OnlineModel:
    """Its public attributes are replaced whole, so any thread may read them.

    A refit keeps the design and the choices of the last full fit, and is quick. Full fits and the
    assessment have a thread of their own, which gives way to refits.
    """

    def __init__(
        self,
        folder: VideoFolder,
        store: FeatureStore,
        document: Callable[[], Document],
        on_change: Callable[[], None],
        *,
        given: Segmenter | None,
        seed: int,
    ) -> None:
        self._folder, self._store, self._given, self._seed = folder, store, given, seed
        self._document, self._on_change = document, on_change
        self._regions = document().regions
        self.footage = Footage()
        self.seconds_described: dict[Path, float] = {}
        self.learned: Learned | None = None
        self.fits = 0
        self.assessment = Assessment(0, {})
        self._full_fit: _FullFit | None = None
        self._limits = ExitStack()
        self._assessed: Learned | None = None
        self.opening = BackgroundTask("opening", self._open_videos, on_change)
        self.describing = BackgroundTask("describing", self._describe, on_change)
        self.refitting = BackgroundTask("refitting", self._refit, on_change)
        self.tuning = BackgroundTask("tuning", self._tune_and_assess, on_change)
        self.tasks = self.opening, self.describing, self.refitting, self.tuning

    def start(self) -> None:
        """Begin to describe the videos."""
        self.opening.wake()
        self.describing.wake()

    def close(self) -> None:
        """Stop. Describing may be waiting for a worker, and ends when the store closes."""
        for task in self.tasks:
            task.close(patience=0 if task is self.describing else 5)
        self._limits.close()

    def follow(self) -> None:
        """Take note that the document has changed."""
        if (regions := self._document().regions) != self._regions:
            self._regions = regions
            self.describing.wake()
        self.refitting.wake()

    def is_whole(self, pool: MomentPool) -> bool:
        """Whether a pool has the moments of all the videos."""
        footage = self.footage
        return footage.is_whole and pool.descriptions is footage.descriptions

    def given_guesser(self) -> Guesser | None:
        """The guesses of the model that was given at the start."""
        footage = self.footage
        tracks = Document(regions=footage.regions).tracks
        return Guesser(self._given, footage.for_given, tracks) if self._given else None

    @cached_property
    def _learner(self) -> Learner:
        self._limits.enter_context(on_one_thread())  # here, so that the app need not wait for it
        return Learner(self._store, self._seed)

    def _open_videos(self) -> None:
        for video in self._folder.videos:
            if not self.opening.is_closed:
                with suppress(VideoError):  # the folder keeps it
                    self._folder.info(video)

    def _describe(self) -> None:
        if not self.seconds_described and self._document().videos:
            self.describing.rest(_HEAD_START_SECONDS)
        regions, learner, given = self._document().regions, self._learner, self._given
        if regions == self.footage.regions and self.footage.is_whole:
            return
        ours = {stream.key for stream in learner.streams}
        is_alike = given and given.scene == learner.scene and {s.key for s in given.streams} <= ours
        self.footage, self.seconds_described = Footage(regions), {}
        self.refitting.wake()
        for descriptions in self._read(learner.streams, learner.scene):
            self.footage = Footage(regions, descriptions, descriptions if is_alike else {})
            self.refitting.wake()
        if given and not is_alike:
            for descriptions in self._read(given.streams, given.scene):
                self.footage = replace(self.footage, for_given=descriptions)
        self.footage = replace(self.footage, is_whole=not self._is_called_off())
        self.refitting.wake()

    def _read(self, streams: Sequence[Stream], scene: Scene | None) -> Iterator[Descriptions]:
        """All that has been described so far, whenever that grows. Labelled videos come first."""
        coded = {path for path, one in self._document().videos.items() if not one.is_unseen}
        videos = sorted(self._folder.videos, key=lambda path: path not in coded)
        sources, regions = list(map(self._folder.source, videos)), self.footage.regions
        descriptions: Descriptions = {}
        for video, seconds, outcome in describe(self._store, sources, regions, streams, scene):
            if self._is_called_off():
                return
            self.seconds_described[video] = seconds
            if isinstance(outcome, VideoError):
                self._folder.errors[video] = str(outcome)
            elif outcome:
                descriptions = {**descriptions, video: outcome}
                yield descriptions
            self._on_change()

    def _is_called_off(self) -> bool:
        """A change of the regions wakes the task again, so this run may end."""
        return self.describing.is_closed or self.describing.is_due

    def _refit(self) -> None:
        document, footage = self._document(), self.footage
        last, full_fit = self.learned, self._full_fit
        if document.regions != footage.regions or not _has_shots(footage.descriptions):
            self.learned, self._full_fit, self.assessment = None, None, Assessment(0, {})
            return
        if last is None or last.document.regions != footage.regions or _is_due(last.pool, footage):
            pool = MomentPool(footage.descriptions, document.tracks, self._seed)
            self.learned = self._learn(document, pool, full_fit)
        elif document.videos != last.document.videos or full_fit is not last.full_fit:
            self.learned = self._learn(document, last.pool, full_fit)
        else:
            self.learned = replace(last, document=document)
        self.fits += not last or self.learned.guesser is not last.guesser
        self.tuning.wake()

    def _learn(self, document: Document, pool: MomentPool, full_fit: _FullFit | None) -> Learned:
        fitted = self._learner.fit(
            pool.descriptions, document, full_fit.models if full_fit else None
        )
        if fitted is None:
            return Learned(document, pool, full_fit)
        if full_fit is None:
            full_fit = self._full_fit = _FullFit(fitted, document, pool)
        guesser = Guesser(fitted.timeline.segmenter, pool.descriptions, pool.tracks)
        return Learned(document, pool, full_fit, guesser, pool.beliefs(guesser.segmenter))

    def _tune_and_assess(self) -> None:
        self.tuning.rest(_REST_SECONDS)
        learned, full_fit = self.learned, self._full_fit
        if learned and full_fit and _has_outgrown(full_fit, learned):
            fitted = self._fit_in_turn(learned.pool.descriptions, learned.document, None)
            self._full_fit = _FullFit(fitted, learned.document, learned.pool) if fitted else None
            self.refitting.wake()
        if learned and self.is_whole(learned.pool) and self._is_worth_assessing(learned):
            self.assessment = assess(self._fit_in_turn, learned.pool, learned.document)
            self._assessed = learned

    def _is_worth_assessing(self, learned: Learned) -> bool:
        """While the score is cheap or far out of date, at once. Else once the person pauses."""
        last = self._assessed
        if last and last.pool is learned.pool and last.document == learned.document:
            return False
        if not (last and self.assessment.curve) or _has_outgrown(last, learned):
            return True
        self.tuning.rest(_PAUSE_SECONDS)
        return self._document() == learned.document

    def _fit_in_turn(
        self, descriptions: Descriptions, document: Document, earlier: StepModels | None
    ) -> StepModels | None:
        """A fit that gives way to any refit, and to closing."""
        self.refitting.wait(_MOST_WAIT_SECONDS)
        if self.tuning.is_closed:
            raise CancelledError
        return self._learner.fit(descriptions, document, earlier)


def _has_shots(descriptions: Descriptions) -> bool:
    return any(one.shots for one in descriptions.values())


def _is_due(pool: MomentPool, footage: Footage) -> bool:
    """Whether so much more has been described that a new pool is worth its time."""
    then, now = (
        sum(one.seconds for one in each.values())
        for each in (pool.descriptions, footage.descriptions)
    )
    return now > _POOL_GROWTH * then or (
        footage.is_whole and pool.descriptions is not footage.descriptions
    )


def _has_outgrown(fit: _FullFit | Learned, learned: Learned) -> bool:
    """Whether the labels differ enough from those of an earlier fit to call for its work again."""
    then, now = fit.document.amounts, learned.document.amounts
    least, most = sorted(sum(one.seconds for one in each.values()) for each in (then, now))
    return fit.pool is not learned.pool or then.keys() != now.keys() or most > _GROWTH * least
