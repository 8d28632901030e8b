"""The public sets: where they are, their terms, and how their files are laid out here."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from motionwords.video.finding import find_videos, list_stills, natural_key

Placement = tuple[Path, dict[str, str]]  # an unpacked video, and its row of clips.csv


@dataclass(frozen=True)
class PublicSet:
    """`files` lie at `address`. `place` finds the videos in a folder where they were unpacked.

    `stills_rate` is the frames a second of the videos that come as folders of stills.
    """

    address: str
    files: tuple[str, ...]
    credit: str
    terms: str
    place: Callable[[Path], Iterator[Placement]]
    stills_rate: int | None = None


_KTH_ACTIONS = ("boxing", "handclapping", "handwaving", "jogging", "running", "walking")
_KTH_SCENARIOS = {"1": "outdoors", "2": "scale change", "3": "other clothes", "4": "indoors"}
_KTH_SPLITS = {
    **dict.fromkeys(range(11, 19), "train"),
    **dict.fromkeys((2, 3, 5, 6, 7, 8, 9, 10, 22), "test"),
}
_WEIZMANN_ACTIONS = (
    *("bend", "jack", "jump", "pjump", "run", "side", "skip", "walk", "wave1", "wave2"),
)
# The archive has a folder for each view of a class, such as Golf-Swing-Back.
_UCF_CLASSES = {
    "diving": "diving",
    "golf": "golf_swing",
    "kick": "kicking",
    "lifting": "lifting",
    "riding": "riding_horse",
    "run": "running",
    "skate": "skateboarding",
    "swing-bench": "swing_bench",
    "swing-side": "swing_side",
    "walk": "walking",
}


def _place_kth(unpacked: Path) -> Iterator[Placement]:
    pattern = re.compile(rf"(person(\d\d))_({'|'.join(_KTH_ACTIONS)})_d([1-4])_uncomp\.avi")
    for video in find_videos(unpacked):
        if match := pattern.fullmatch(video.name):
            person, number, label, scenario = match.groups()
            row = {"path": f"{label}/{video.name}", "label": label, "group": person}
            split = _KTH_SPLITS.get(int(number), "validation")
            yield video, row | {"split": split, "scenario": _KTH_SCENARIOS[scenario]}


def _place_weizmann(unpacked: Path) -> Iterator[Placement]:
    """Of an action that was filmed twice (lena_run1, lena_run2), the usual 90 keep the first."""
    pattern = re.compile(rf"([a-z]+)_({'|'.join(_WEIZMANN_ACTIONS)})1?\.avi")
    for video in find_videos(unpacked):
        if match := pattern.fullmatch(video.name):
            person, label = match.groups()
            yield video, {"path": f"{label}/{video.name}", "label": label, "group": person}


def _place_ucf_sports(unpacked: Path) -> Iterator[Placement]:
    """Take a clip's frames, or its video if it has none. Who acts in it is not published."""
    clips = (folder for folder in unpacked.rglob("[0-9]*") if folder.name.isdecimal())
    for clip in sorted(filter(Path.is_dir, clips), key=lambda clip: natural_key(str(clip))):
        view = clip.parent.name
        starts = (label for start, label in _UCF_CLASSES.items() if view.lower().startswith(start))
        has_frames = len(list_stills(clip)) > 1
        video = clip if has_frames else next(clip.glob("[!.]*.avi"), None)
        if (label := next(starts, None)) and video:
            yield video, {"path": f"{label}/{view}_{clip.name}{video.suffix}", "label": label}


PUBLIC_SETS = {
    "kth": PublicSet(
        "https://www.csc.kth.se/cvap/actions/",
        ("00sequences.txt", *(f"{action}.zip" for action in _KTH_ACTIONS)),
        "Schüldt, Laptev and Caputo, Recognizing Human Actions: A Local SVM Approach, 2004",
        "For non-commercial use. Cite the paper in any publication.",
        _place_kth,
    ),
    "weizmann": PublicSet(
        "https://www.wisdom.weizmann.ac.il/~vision/VideoAnalysis/Demos/SpaceTimeActions/DB/",
        tuple(f"{action}.zip" for action in _WEIZMANN_ACTIONS),
        "Blank, Gorelick, Shechtman, Irani and Basri, Actions as Space-Time Shapes, 2005",
        "Published for research. Cite the paper, and ask its authors about any other use.",
        _place_weizmann,
    ),
    "ucf-sports": PublicSet(
        "https://www.crcv.ucf.edu/data/",
        ("ucf_sports_actions.zip",),
        "Rodriguez, Ahmed and Shah, Action MACH, 2008",
        "Broadcast footage, published for research. Cite the paper, and ask its authors about any "
        "other use.",
        _place_ucf_sports,
        stills_rate=10,
    ),
}
