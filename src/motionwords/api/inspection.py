"""What a data set holds, and what is wrong with it, before anything is trained."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from motionwords.api.describing import describe_model
from motionwords.api.labelled import PathLike
from motionwords.api.options import split_options
from motionwords.api.videos import as_places
from motionwords.errors import VideoError
from motionwords.evaluation.duplicates import Signature, motion_signature, same_footage
from motionwords.labels import Dataset, Opinion, ReadOptions, fold_keys, read_dataset
from motionwords.labels.formats.folder import UnlabelledError
from motionwords.labels.locating import absolute
from motionwords.labels.values import look_alikes
from motionwords.models.storage import is_meant_as_model, load_model
from motionwords.records import Clip
from motionwords.store import Compute, FeatureStore, digests
from motionwords.store.chunk_reader import open_source
from motionwords.store.stalls import Watchdog
from motionwords.video.finding import find_videos
from motionwords.video.frames import VideoInfo

Member = TypeVar("Member")

UNLABELLED = "unlabelled"


class Examined(NamedTuple):
    """What reading one video through showed. A readable one has a `digest` and a `signature`."""

    info: VideoInfo | None = None
    error: str | None = None
    warnings: Sequence[str] = ()
    digest: str | None = None
    signature: Signature | None = None


class Amount(NamedTuple):
    """How much there is of one class or group. Unreadable videos do not count."""

    clips: int
    seconds: float


@dataclass(frozen=True)
class Inspection:
    """A data set and what its videos showed. `warnings` says every finding in words."""

    dataset: Dataset
    videos: Mapping[Path, Examined]

    @cached_property
    def classes(self) -> dict[str, Amount]:
        return self._amounts(lambda clip: clip.label)

    @cached_property
    def groups(self) -> dict[str, Amount]:
        """The groups that evaluation keeps apart. Empty if the labels tie no clips together."""
        is_grouped = any(clip.group or clip.start is not None for clip in self.dataset.clips)
        return self._amounts(lambda clip: self._keys[clip.path]) if is_grouped else {}

    @cached_property
    def sizes(self) -> Counter[tuple[int, int, float]]:
        """How many videos have each width, height and rate."""
        infos = (video.info for video in self.videos.values() if video.info)
        return Counter((info.width, info.height, round(info.rate, 2)) for info in infos)

    @cached_property
    def seconds(self) -> float:
        """The length of all the videos that open."""
        return round(sum(video.info.seconds for video in self.videos.values() if video.info), 3)

    @cached_property
    def unreadable(self) -> dict[Path, str]:
        return {path: video.error for path, video in self.videos.items() if video.error}

    @cached_property
    def duplicates(self) -> list[list[Path]]:
        """Sets of identical files."""
        return _sets((video.digest, path) for path, video in self.videos.items() if video.digest)

    @cached_property
    def near_duplicates(self) -> list[list[Path]]:
        """Sets of different files that look like the same footage and are not in one group."""
        signed = {path: v.signature for path, v in self.videos.items() if v.signature is not None}
        return [
            paths
            for paths in _sets(zip(same_footage(list(signed.values())), signed, strict=True))
            if len({self.videos[path].digest for path in paths}) > 1 and self._cross_groups(paths)
        ]

    @cached_property
    def case_variants(self) -> list[list[str]]:
        """Sets of labels that differ only by case, or as little."""
        return look_alikes(clip.label for clip in self.dataset.clips if clip.label)

    @cached_property
    def single_group_classes(self) -> dict[str, str]:
        """Each class that is seen in one group only, with that group."""
        seen = defaultdict(set)
        for clip in self._usable if self.groups else ():
            seen[str(clip.label)].add(self._keys[clip.path])
        return {label: min(keys) for label, keys in sorted(seen.items()) if len(keys) == 1}

    @cached_property
    def warnings(self) -> list[str]:
        return [*self.dataset.warnings, *self._video_findings(), *self._label_findings()]

    def to_dict(self) -> dict[str, Any]:
        """Give everything as plain values. Boxes are in pixels from 0."""
        dataset, shown = self.dataset, self.dataset.shown
        return {
            "format": dataset.format,
            "items": [self._item(clip) for clip in dataset.clips],
            "points": [self._item(point) | {"time": point.start} for point in dataset.points],
            "ignore": [self._item(clip) for clip in dataset.ignore],
            "warnings": self.warnings,
            "recordings": [shown(recording.path) for recording in dataset.recordings],
            "seconds": self.seconds,
            "conflicts": [
                {"path": shown(path), "opinions": [self._opinion(one) for one in opinions]}
                for path, opinions in dataset.conflicts
            ],
            "boxes": list(self._boxes()),
            "classes": {name: amount._asdict() for name, amount in self.classes.items()},
            "groups": {name: amount._asdict() for name, amount in self.groups.items()},
            "sizes": [
                {"width": width, "height": height, "rate": rate, "videos": count}
                for (width, height, rate), count in self.sizes.most_common()
            ],
            "unreadable": [{"path": shown(p), "error": e} for p, e in self.unreadable.items()],
            "duplicates": [list(map(shown, paths)) for paths in self.duplicates],
            "near_duplicates": [list(map(shown, paths)) for paths in self.near_duplicates],
            "case_variants": self.case_variants,
            "single_group_classes": self.single_group_classes,
        }

    @cached_property
    def _keys(self) -> dict[Path, str]:
        return fold_keys(self.dataset)

    @cached_property
    def _usable(self) -> list[Clip]:
        return [clip for clip in self.dataset.clips if clip.path not in self.unreadable]

    def _cross_groups(self, paths: Iterable[Path]) -> bool:
        return len({self._keys[path] for path in paths}) > 1

    def _amounts(self, name_of: Callable[[Clip], str | None]) -> dict[str, Amount]:
        lengths = defaultdict(list)
        for clip in self._usable:
            info = self.videos[clip.path].info
            end = clip.end or (info and info.seconds) or 0.0
            lengths[str(name_of(clip))].append(end - (clip.start or 0.0))
        return {
            name: Amount(len(each), round(sum(each), 3)) for name, each in sorted(lengths.items())
        }

    def _video_findings(self) -> Iterator[str]:
        shown = self.dataset.shown
        yield from self.unreadable.values()
        for path, video in self.videos.items():
            yield from (f"{shown(path)}: {warning}" for warning in video.warnings)
        for paths in self.duplicates:
            where = " in different groups" if self.groups and self._cross_groups(paths) else ""
            yield f"{', '.join(map(shown, paths))}: are duplicates{where}. Keep one."
        for paths in self.near_duplicates:
            yield (
                f"{', '.join(map(shown, paths))}: look like near-duplicates, which would flatter "
                "an evaluation. Keep one, or give them one group."
            )

    def _label_findings(self) -> Iterator[str]:
        if message := self.dataset.conflict_message:
            yield f"{message} Only the first is counted here."
        for label, group in self.single_group_classes.items():
            yield (
                f"The class {label} is seen in one group only ({group}), so it cannot be tested "
                "on another. Add examples from a second."
            )
        places = {(self._keys[c.path], c.split) for c in self.dataset.clips if c.split is not None}
        for group, count in sorted(Counter(group for group, _ in places).items()):
            if count > 1:
                yield f"The group {group} stands in several splits. Move it into one."

    def _item(self, clip: Clip) -> dict[str, Any]:
        split = self.dataset.split_names.get(clip.split or "")
        item = vars(clip) | {"path": self.dataset.shown(clip.path), "split": split}
        del item["confidence"]
        del item["fps"]
        return item

    def _opinion(self, opinion: Opinion) -> dict[str, Any]:
        return {
            "name": opinion.name,
            "items": [self._item(clip) for clip in opinion.clips],
            "ignore": [self._item(clip) for clip in opinion.ignore],
        }

    def _boxes(self) -> Iterator[dict[str, Any]]:
        for path, sightings in self.dataset.sightings.items():
            info = self.videos[path].info
            sides = (info.width, info.height) * 2 if info else ()
            for seen in sightings:
                yield {
                    "path": self.dataset.shown(path),
                    "time": seen.time,
                    "track": int(seen.actor) if seen.actor.isdecimal() else seen.actor,
                    "label": seen.label,
                    "box": [round(a * b, 2) for a, b in zip(seen.box, sides, strict=False)] or None,
                }


def inspect(data: PathLike | Sequence[PathLike], **options: Any) -> dict[str, Any]:
    """What `inspect --json` prints: of a model file, or of a folder or label files.

    `options` are those of `load`, and those for label files.
    """
    places = [Path(place) for place in as_places(data)]
    found = inspect_places(places, *split_options(options, ReadOptions, Compute))
    return found.to_dict() if isinstance(found, Inspection) else found


def inspect_places(
    places: Sequence[Path], reading: ReadOptions, compute: Compute
) -> Inspection | dict[str, Any]:
    """What labels and their videos hold, or a lone model's account of itself."""
    if len(places) == 1 and is_meant_as_model(places[0]):
        return describe_model(load_model(places[0]))
    return examine(read_to_inspect(places, reading), compute, reading.fps)


def read_to_inspect(data: Sequence[Path], options: ReadOptions) -> Dataset:
    """The labels, with any conflicts. Folders that have none give their videos alone."""
    try:
        return read_dataset(data, options, allow_conflicts=True)
    except UnlabelledError:
        folders = [absolute(place) for place in data]
        videos = [video for folder in folders for video in find_videos(folder)]
        if not all(video.parent in folders or video.is_dir() for video in videos):
            raise  # some are labelled, and `train` would refuse the others too
    root = folders[0] if len(folders) == 1 else Path()
    return Dataset(UNLABELLED, (), recordings=tuple(map(Clip, videos)), root=root)


def examine(dataset: Dataset, compute: Compute, fps: float | None = None) -> Inspection:
    """Read every video of `dataset` through. One that cannot be read is a finding, not an error."""
    with FeatureStore(compute) as store:
        videos = [Clip(path, fps=fps) for path in dataset.videos]
        results = store.map(_read_through, videos, title="Reading videos")
        examined = [Examined(error=str(r)) if isinstance(r, VideoError) else r for r in results]
    return Inspection(dataset, dict(zip(dataset.videos, examined, strict=True)))


def _read_through(clip: Clip) -> Examined:
    path = clip.path
    with Watchdog() as watchdog, open_source(clip, watchdog) as video:
        try:
            signature = motion_signature(video)
        except VideoError as error:
            return Examined(video.info, str(error))
    try:
        digest = digests.of_path(path).digest
    except OSError as error:
        return Examined(video.info, f"{path}: cannot be read ({error.strerror}). Copy it again.")
    return Examined(video.info, None, video.warnings, digest, signature)


def _sets(keyed: Iterable[tuple[Hashable, Member]]) -> list[list[Member]]:
    """Gather the members that share a key with another."""
    members = defaultdict(list)
    for key, member in keyed:
        members[key].append(member)
    return [each for each in members.values() if len(each) > 1]
