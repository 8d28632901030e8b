"""What callers give as videos, turned into sources."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from motionwords.errors import SettingError, VideoError
from motionwords.extraction import Extraction, Source
from motionwords.model.trained import Model
from motionwords.records import Clip, Prediction
from motionwords.video.finding import find_videos
from motionwords.video.frames import FrameArray

VideoLike = str | os.PathLike[str] | Clip | FrameArray | NDArray[Any]


def as_source(video: VideoLike) -> Source:
    """A path or a `Clip` is read from disk. A bare array is taken to have 25 frames a second."""
    if isinstance(video, Clip):
        return Clip(Path(video.path), start=video.start, end=video.end)
    if isinstance(video, FrameArray):
        return video
    if isinstance(video, np.ndarray):
        return FrameArray(video)
    if isinstance(video, str | os.PathLike):
        return Clip(Path(video))
    raise SettingError(f"A video is a path or an array of frames, not {type(video).__name__}.")


def as_sources(videos: Iterable[VideoLike] | VideoLike) -> list[Source]:
    """A source for each of several videos. A lone path counts as a list of one."""
    if isinstance(videos, str | os.PathLike | Clip | FrameArray):
        return [as_source(videos)]
    return [as_source(video) for video in videos]


def list_videos(places: Iterable[str]) -> Iterator[tuple[str, VideoError | None]]:
    """Each video as it was typed, or as found in a folder. An empty folder comes with an error."""
    for place in places:
        if not os.path.isdir(place):  # noqa: PTH112 - unlike Path.is_dir, this never raises
            yield place, None
        elif found := find_videos(Path(place)):
            yield from ((str(path), None) for path in found)
        else:
            yield place, VideoError(f"{place}: holds no video. Check that it is the right folder.")


def predict_places(
    extraction: Extraction, model: Model, places: Iterable[str]
) -> Iterator[tuple[str, Prediction | VideoError]]:
    """Each video's name with its prediction or its error, in the order given."""
    listed = list(list_videos(places))
    sources = [Clip(Path(name)) for name, error in listed if error is None]
    predictions = model.predict(extraction, sources)
    for name, error in listed:
        yield name, error or next(predictions)
