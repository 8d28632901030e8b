"""Learn to recognise human actions from a few dozen labelled videos, on a CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from motionwords.errors import MotionwordsError, MotionwordsWarning, VideoError
from motionwords.records import Clip, Prediction, Span

if TYPE_CHECKING:
    from motionwords.api.inspection import inspect
    from motionwords.api.labelling.suggesting import suggest
    from motionwords.api.recognizer import Recognizer, compare, evaluate, load
    from motionwords.api.scoring import score
    from motionwords.api.summarizing import summarize
    from motionwords.video.frames import FrameArray
    from motionwords.words.affinity import AffinityPropagation

__version__ = "0.2.0"
__all__ = [
    "AffinityPropagation",
    "Clip",
    "FrameArray",
    "MotionwordsError",
    "MotionwordsWarning",
    "Prediction",
    "Recognizer",
    "Span",
    "VideoError",
    "compare",
    "evaluate",
    "inspect",
    "load",
    "score",
    "suggest",
    "summarize",
]

# Imported on first use, so that the command and its workers start without scikit-learn.
_HOMES = {
    "AffinityPropagation": "words.affinity",
    "FrameArray": "video.frames",
    "Recognizer": "api.recognizer",
    "compare": "api.recognizer",
    "evaluate": "api.recognizer",
    "inspect": "api.inspection",
    "load": "api.recognizer",
    "score": "api.scoring",
    "summarize": "api.summarizing",
    "suggest": "api.labelling.suggesting",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
