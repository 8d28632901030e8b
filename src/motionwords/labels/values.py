"""Names, numbers and times as people type them."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from motionwords.errors import LabelError

_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev"), "validation"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), "test"),
}

_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,5}):([0-5]?\d(?:[.,]\d*)?)", re.ASCII)
_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:([ ',.])\d{3})(?:\1\d{3})*(?!\1)[.,]\d+", re.ASCII)
_INVISIBLE = re.compile("[\u200b\u2060\ufeff\ufffe\uffff]")
_BREAKS = re.compile("[\x00-\x1f\x7f-\xa0\u2028\u2029]+")


def name(value: object) -> str | None:
    """Return a label, group or subject as typed, on one line in one Unicode form, or None."""
    if value is None:
        return None
    if not isinstance(value, str | int | float):
        raise TypeError(f"a {type(value).__name__} stands where a name should")
    visible = _BREAKS.sub(" ", _INVISIBLE.sub("", str(value))).encode(errors="replace").decode()
    return unicodedata.normalize("NFC", visible).strip() or None


def folded(name: str) -> str:
    """What is left of a name without its case and its Unicode form."""
    return unicodedata.normalize("NFC", name).casefold()


def essence(name: str) -> str:
    """What is left of a name without its case, the width of its letters and a final stop."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".,;")


def look_alikes(names: Iterable[str]) -> list[list[str]]:
    """Find the sets of names with one `essence`."""
    spellings = defaultdict(list)
    for spelling in sorted(set(names)):
        spellings[essence(spelling)].append(spelling)
    return [each for each in spellings.values() if len(each) > 1]


def split(name: str | None) -> str | None:
    """Say whether `name` means train, validation or test."""
    return _SPLITS.get(essence(name)) if name else None


def label(value: object, place: str) -> str:
    """Return a name that may not be blank."""
    if text := name(value):
        return text
    raise LabelError(f"{place}: has no label. Fill it in, or delete it.")


def number(value: object, place: str) -> float:
    """Read a finite number, with a decimal point or a decimal comma."""
    if not is_number(value):
        raise LabelError(f"{place}: {quoted(value)} is not a number. Write one like 6.4.")
    return float(_plain_digits(value))


def is_number(value: object) -> bool:
    digits = _plain_digits(value)
    return bool(_NUMBER.fullmatch(digits)) and math.isfinite(float(digits))


def confidence(value: object) -> float | None:
    """Give a confidence, or None for anything else: it only ranks spans, so it refuses nothing."""
    digits, percent, _ = str(value).partition("%")
    return number(digits, "") / (100 if percent else 1) if is_number(digits) else None


def is_clock(value: str) -> bool:
    return bool(_CLOCK.fullmatch(value))


def _plain_digits(value: object) -> str:
    if isinstance(value, str) and value.isascii() and value.isdecimal():  # the usual case, quickly
        return value
    typed = unicodedata.normalize("NFKC", str(value)).strip().replace("−", "-")
    if grouped := _THOUSANDS.fullmatch(typed):
        typed = typed.replace(grouped[1], "")
    return typed.replace(",", ".")


def seconds(value: object, place: str) -> float:
    """Read a time in seconds, or as `mm:ss` or `hh:mm:ss`, with or without a fraction."""
    typed = str(value).strip()
    if clock := _CLOCK.fullmatch(typed):
        hours, minutes, rest = (number(part or 0, place) for part in clock.groups())
        return round(hours * 3600 + minutes * 60 + rest, 6)
    try:
        return number(typed.removesuffix("sec").removesuffix("s"), place)
    except LabelError:
        raise LabelError(
            f"{place}: {quoted(value)} is not a time. "
            "Write seconds from the video's start, like 63.2 or 0:01:03.2."
        ) from None


def quoted(value: object, most: int = 60) -> str:
    """Show a user's value in a message: on one line, and short."""
    text = str(value)
    return repr(text if len(text) <= most else text[: most - 3] + "...")


def listed(names: Sequence[str], most: int = 10) -> str:
    """Join `names` for a message, counting those past the first `most`."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
