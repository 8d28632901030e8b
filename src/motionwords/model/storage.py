"""The model file: safetensors, with everything but the arrays as JSON in its metadata."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import safetensors.numpy
import xxhash
from safetensors import SafetensorError, safe_open

from motionwords import __version__
from motionwords.errors import ModelError, OutputError
from motionwords.files import write_bytes
from motionwords.model.packing import Arrays, pack, unpack
from motionwords.model.trained import Model

FORMAT = "motionwords"
FORMAT_VERSION = 1


def save_model(model: Model, path: Path) -> None:
    """Write the model atomically."""
    arrays: Arrays = {}
    text = json.dumps(pack(model, arrays, "model"))
    metadata = {
        "format": FORMAT,
        "format_version": str(FORMAT_VERSION),
        "written_by": __version__,
        "model": text,
        "checksum": _checksum(text, arrays),
    }
    write_bytes(path, safetensors.numpy.save(arrays, metadata))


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
        model = unpack(Model, json.loads(metadata["model"]), arrays)
        _try_out(model)
    except OSError as error:
        raise ModelError(f"{path}: cannot be read ({error}). Check its permissions.") from error
    except SafetensorError as error:
        raise ModelError(
            f"{path}: is not a motionwords model, or is cut short. "
            "Give the file that `train -o` wrote, or copy it again."
        ) from error
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
        raise ModelError(
            f"{path}: is a damaged model ({error}). Copy it again, or train it again."
        ) from error
    return model


def check_replaceable(path: Path) -> None:
    """Raise if `path` holds anything but an earlier model: a slip must not cost a user's labels."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    with suppress(OSError, SafetensorError):
        if path.is_file():
            with safe_open(path, framework="numpy") as file:
                if (file.metadata() or {}).get("format") == FORMAT:
                    return
    raise OutputError(f"{path}: exists and is no model. Choose another name, or add --force.")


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
    tally = []
    with np.errstate(divide="raise", invalid="raise"):
        for part in model.encoder.parts:
            inputs = part.projection.matrix if part.projection else part.vocabulary.means.T
            tally.append(part.tally(np.ones((1, len(inputs)), np.float32)))
        model.answer(model.encoder.vector(tally), "")
