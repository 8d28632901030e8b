"""Which videos must stay on one side of a split."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from pathlib import Path

from motionwords.labels.dataset import Dataset

# A subject named so is a different individual in each recording.
_ROLES = frozenset(
    {
        *("mother", "mom", "mum", "father", "dad", "parent", "caregiver", "sibling", "adult"),
        *("child", "infant", "baby", "toddler", "juvenile", "pup", "chick", "calf", "dam"),
        *("male", "female", "focal", "partner", "resident", "intruder", "owner", "dog", "animal"),
        *("teacher", "student", "doctor", "nurse", "therapist", "patient", "experimenter"),
        *("interviewer", "interviewee", "speaker", "listener", "signer", "participant", "subject"),
    }
)


def fold_keys(dataset: Dataset) -> dict[Path, str]:
    """Give each video a key. Videos with one key, and all their clips, stay in one fold.

    Videos are joined by a shared group or a shared subject. The key is the name of one of those,
    or else the video's own path.
    """
    names: dict[Path, dict[str, None]] = {video: {} for video in dataset.videos}
    for clip in (*dataset.clips, *dataset.recordings):
        if clip.group is not None:
            names[clip.path][clip.group] = None
    for subject, videos in _individuals(dataset).items():
        for video in videos:
            names[video][subject] = None
    keys = [next(iter(known), dataset.shown(video)) for video, known in names.items()]
    return {video: keys[first] for video, first in zip(names, tie(names.values()), strict=True)}


def tie(keys_of_items: Iterable[Iterable[Hashable]]) -> list[int]:
    """For each item, find the first item that it shares a key with, even through others."""
    leaders: list[int] = []
    first_with: dict[Hashable, int] = {}

    def leader(item: int) -> int:
        while leaders[item] != item:
            leaders[item] = leaders[leaders[item]]
            item = leaders[item]
        return item

    for item, keys in enumerate(keys_of_items):
        leaders.append(item)
        for key in keys:
            earlier, later = sorted((leader(first_with.setdefault(key, item)), leader(item)))
            leaders[later] = earlier
    return [leader(item) for item in range(len(leaders))]


def _individuals(dataset: Dataset) -> dict[str, set[Path]]:
    """Find each subject's videos, leaving out roles and a tracker's ids, which start anew."""
    videos = defaultdict(set)
    for clip in (*dataset.clips, *dataset.points):
        if clip.subject is not None and clip.path not in dataset.sightings:
            videos[clip.subject].add(clip.path)
    everywhere = len({clip.path for clip in (*dataset.clips, *dataset.points)})
    return {
        subject: seen
        for subject, seen in videos.items()
        if subject.casefold() not in _ROLES and len(seen) < everywhere
    }
