"""Writing files whole or not at all, and never over something that a user needs."""

import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from motionwords.errors import OutputError


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a hidden path with `path`'s suffix, which replaces `path` if the block ends well."""
    target = Path(os.path.realpath(path))  # write through a link, as an editor would
    draft = target.with_name(f".motionwords-{secrets.token_hex(6)}{path.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    """Write `content` to `path` atomically."""
    with atomic_path(path) as draft:
        draft.write_bytes(content)


def check_output(path: Path, *, inputs: Iterable[Path] = (), force: bool = False) -> None:
    """Raise before the long work if the file `path` cannot be written, or is one of `inputs`."""
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises where a folder is closed to us
        raise OutputError(f"{path}: is a folder. Give the name of a file to write.")
    check_folder(path.parent)
    if not force and path.exists() and any(_same_file(path, source) for source in inputs):
        raise OutputError(f"{path}: is an input of this run. Choose another name, or add --force.")


def check_folder(folder: Path) -> None:
    """Raise if no file could be made in `folder`, which need not exist yet."""
    absolute = folder.absolute()
    try:
        nearest = next(place for place in (absolute, *absolute.parents) if place.exists())
        with tempfile.TemporaryFile(dir=nearest):
            pass
    except OSError as error:
        raise _unwritable(folder, error) from error


def _same_file(path: Path, other: Path) -> bool:
    return other.exists() and path.samefile(other)


def _unwritable(path: Path, error: OSError) -> OutputError:
    return OutputError(
        f"{path}: cannot be written ({error.strerror or error}). "
        "Check its permissions and the free space, or choose another place."
    )
