"""The model file: safetensors, with everything but the arrays as JSON in its metadata."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
import safetensors.numpy
import xxhash
from safetensors import SafetensorError, safe_open

from motionwords import __version__
from motionwords.errors import ModelError
from motionwords.features.descriptors import MIRRORED, DescriptorBuffer, Descriptors
from motionwords.features.streams import (
    FeatureSequence,
    PooledWords,
    Stream,
    Words,
    by_name,
    compute_streams,
)
from motionwords.features.thumbnails import COLUMNS, ROWS, THUMBNAIL
from motionwords.models.model import Model
from motionwords.models.rules import Rules
from motionwords.models.schema import Arrays, RevisionError, pack, unpack
from motionwords.models.segmenter import Segmenting
from motionwords.outputs import Kind, write_output
from motionwords.records import Track

FORMAT = "motionwords"
FORMAT_VERSION = 2

_DAMAGE = ValueError, TypeError, LookupError, ArithmeticError, AttributeError, AssertionError


def save_model(model: Model, path: Path, *, force: bool = False) -> None:
    """Write the model atomically. Without `force`, it replaces only another model."""
    arrays: Arrays = {}
    text = json.dumps(pack(model, arrays))
    metadata = {
        "format": FORMAT,
        "format_version": str(FORMAT_VERSION),
        "written_by": __version__,
        "model": text,
        "checksum": _checksum(text, arrays),
    }
    write_output(path, safetensors.numpy.save(arrays, metadata), MODEL, force=force)


def load_model(path: Path) -> Model:
    """Read a model. Nothing in the file is run."""
    try:
        if not path.is_file():
            raise ModelError(f"{path}: is not a file. Give the model that `train -o` wrote.")
        with safe_open(path, framework="numpy") as file:
            metadata = file.metadata() or {}
            _check_format(path, metadata)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if metadata["checksum"] != _checksum(metadata["model"], arrays):
            raise ValueError("its checksum does not match")
        packed = json.loads(metadata["model"])
        if int(metadata["format_version"]) == 1:
            from motionwords.models.format_1 import migrate

            packed = migrate(packed, arrays)
        model = unpack(Model, packed, arrays)
        _try_out(model)
    except OSError as error:
        raise ModelError(f"{path}: cannot be read ({error}). Check its permissions.") from error
    except SafetensorError as error:
        raise ModelError(
            f"{path}: is not a motionwords model, or is cut short. "
            "Give the file that `train -o` wrote, or copy it again."
        ) from error
    except RevisionError as error:
        raise ModelError(
            f"{path}: needs {error}, which this motionwords does not have. "
            "Upgrade motionwords, or train the model again."
        ) from error
    except (*_DAMAGE, RecursionError, StopIteration) as error:
        raise ModelError(
            f"{path}: is a damaged model ({error}). Copy it again, or train it again."
        ) from error
    return model


def is_model(path: Path) -> bool:
    """Whether a file says that it is a model."""
    if not os.path.isfile(path):  # noqa: PTH113 - never raises
        return False
    with suppress(OSError, SafetensorError), safe_open(path, framework="numpy") as file:
        return (file.metadata() or {}).get("format") == FORMAT
    return False


def is_meant_as_model(path: Path) -> bool:
    """Whether a file is a model or is named like one, so that one cut short is told as such."""
    return path.suffix.lower() in (".model", ".safetensors") or is_model(path)


MODEL = Kind("model", is_model)


def _check_format(path: Path, metadata: dict[str, str]) -> None:
    if metadata.get("format") != FORMAT:
        raise ModelError(
            f"{path}: holds another program's tensors, not a motionwords model. "
            "Give the file that `train -o` wrote."
        )
    if (version := int(metadata["format_version"])) > FORMAT_VERSION:
        raise ModelError(
            f"{path}: has format {version}, from a newer motionwords; this one reads up to "
            f"{FORMAT_VERSION}. Upgrade motionwords."
        )


def _checksum(text: str, arrays: Arrays) -> str:
    checksum = xxhash.xxh3_128(text.encode())
    for name in sorted(arrays):
        checksum.update(arrays[name].tobytes())
    return checksum.hexdigest()


def _try_out(model: Model) -> None:
    """Answer for one made-up descriptor a channel, which fails if the shapes do not agree."""
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        for segmenter in (model.timeline, model.live):
            features = _made_up(segmenter.streams)
            segmenting = Segmenting(segmenter, Rules())
            list(chain(segmenting.push(features), segmenting.finish()))
        model.predict([_made_up(model.clip_streams)], "")


def _made_up(streams: Sequence[Stream]) -> FeatureSequence:
    place = np.array([(0.1, 0.5, 0.5, 0.5)])
    description = {
        MIRRORED: Descriptors(np.zeros((1, 1), np.bool_), place),
        THUMBNAIL: Descriptors(np.zeros((1, ROWS * COLUMNS), np.float16), place),
    }
    for stream in streams:
        for part in stream.encoder.parts if isinstance(stream, Words | PooledWords) else ():
            width = len(part.projection.matrix if part.projection else part.vocabulary.means.T)
            description[part.channel.name] = Descriptors(np.ones((1, width)), place)
    values = compute_streams(by_name(streams), DescriptorBuffer().add([description]), 0, 1)
    return FeatureSequence(Track(), 0, 1, values)
