"""What things look like, from a frozen pretrained image model, beside any motion descriptors."""

import math
import os
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np

from motionwords.errors import ModelError
from motionwords.features.appearance.weights import FOLDER_VARIABLE
from motionwords.features.descriptors import TIME, Description, Extractor
from motionwords.video.frames import Frame, Sampling

DEFAULT_WEIGHTS = "facebook/dinov2-small"
CHANNELS = ("scene", "actor")

GLANCE_SECONDS = 2.0
GLANCES_A_SCENE = 2  # the scene changes more slowly than the actor
NEAR_SECONDS = 0.3  # motion this near in time to a glance says where the actor is
_GLANCE_PIXELS = 480 * 320


@dataclass(frozen=True)
class WithAppearance:
    """The `inner` extractor's channels, and embeddings of the whole view and of what moves.

    `weights` is a name on the Hugging Face hub, or a folder; `fingerprint` identifies their
    content, so that other weights under that name are refused.
    """

    inner: Extractor
    weights: str
    fingerprint: str
    keep_direction: bool = False
    revision: int = 1

    @property
    def sampling(self) -> Sampling:
        """The motion extractor's; colour is taken from the same frames."""
        return self.inner.sampling

    @property
    def reach(self) -> float:
        """A glance depends on the motion descriptors near it."""
        return self.inner.reach + NEAR_SECONDS

    def describe(self, frames: Iterable[Frame]) -> Iterator[Description]:
        """The motion descriptions, each with the glances that it completes."""
        require_extra()
        from motionwords.features.appearance.glances import Glance, embed_glances
        from motionwords.features.appearance.network import load_network

        network = load_network(os.environ.get(FOLDER_VARIABLE) or self.weights, self.fingerprint)
        waiting: deque[Glance] = deque()
        clock = 0.0

        def glancing() -> Iterator[Frame]:
            nonlocal clock
            number: int | None = None
            frame, glanced = None, False
            for frame in frames:
                clock = frame.time
                previous, number = number, math.floor(frame.time / GLANCE_SECONDS - 0.5 + 1e-3)
                if previous not in (None, number):
                    with_scene = not glanced or number % GLANCES_A_SCENE == 0
                    waiting.append(Glance(frame.time, frame.colour(_GLANCE_PIXELS), with_scene))
                    glanced = True
                yield frame
            if frame and not glanced:  # a clip shorter than the time between glances
                waiting.append(Glance(frame.time, frame.colour(_GLANCE_PIXELS), True))

        places = np.empty((0, 4), np.float32)
        description: Description = {}
        for description in self.inner.describe(glancing()):
            recent = places[:, TIME] > (waiting[0].time if waiting else clock) - NEAR_SECONDS
            places = np.concatenate([places[recent], next(iter(description.values())).places])
            described_until = max(clock - self.inner.reach, *places[-1:, TIME], -math.inf)
            due = []
            while waiting and waiting[0].time + NEAR_SECONDS <= described_until:
                due.append(waiting.popleft())
            yield {**description, **embed_glances(network, due, places, self.keep_direction)}
        no_motion = {name: descriptors[:0] for name, descriptors in description.items()}
        yield no_motion | embed_glances(network, waiting, places, self.keep_direction)


def require_extra() -> None:
    """Raise unless PyTorch and Transformers are installed."""
    if not all(find_spec(package) for package in ("torch", "transformers")):
        raise ModelError(
            "--appearance needs PyTorch and Transformers. Install them from the motionwords "
            'folder with: pip install ".[appearance]"'
        )
