"""Which videos must stay on one side of a split."""

from collections import defaultdict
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
    parents = {video: video for video in dataset.videos}

    def leader(video: Path) -> Path:
        while parents[video] != video:
            parents[video] = parents[parents[video]]
            video = parents[video]
        return video

    ties = [*_groups(dataset).items(), *_individuals(dataset).items()]
    for _, (first, *others) in ties:
        for video in others:
            parents[leader(video)] = leader(first)
    names = {leader(videos[0]): name for name, videos in reversed(ties)}
    return {video: names.get(leader(video), dataset.shown(video)) for video in parents}


def _groups(dataset: Dataset) -> dict[str, list[Path]]:
    videos = defaultdict(list)
    for clip in (*dataset.clips, *dataset.recordings):
        if clip.group is not None:
            videos[clip.group].append(clip.path)
    return videos


def _individuals(dataset: Dataset) -> dict[str, list[Path]]:
    """Find each subject's videos, leaving out roles and a tracker's ids, which start anew."""
    videos: dict[str, dict[Path, None]] = defaultdict(dict)
    for clip in (*dataset.clips, *dataset.points):
        if clip.subject is not None and clip.path not in dataset.sightings:
            videos[clip.subject][clip.path] = None
    everywhere = len({clip.path for clip in (*dataset.clips, *dataset.points)})
    return {
        subject: list(seen)
        for subject, seen in videos.items()
        if subject.casefold() not in _ROLES and len(seen) < everywhere
    }
