"""`motionwords inspect`."""

import shlex
from collections.abc import Iterable
from typing import TYPE_CHECKING

from motionwords.cli import options
from motionwords.cli.model_account import say_model
from motionwords.cli.printing import say, say_json, say_table, show_warning
from motionwords.cli.reading import reading_options

if TYPE_CHECKING:
    from motionwords.api.inspection import Inspection
    from motionwords.labels import ReadOptions
    from motionwords.records import Clip
    from motionwords.store import Compute


@options.with_options(reading=reading_options, compute=options.compute_options)
def inspect(
    data: options.Data, reading: "ReadOptions", compute: "Compute", json: options.Json = False
) -> None:
    """Show what videos and their labels hold, and what to put right before training.

    Given a model, show what it is, what it learned from and how well it did.
    """
    from motionwords.api import inspection

    found = inspection.inspect_places(data, reading, compute)
    if not isinstance(found, inspection.Inspection):
        (say_json if json else say_model)(found)
        return
    if json:
        say_json(found.to_dict())
    else:
        _summarise(found)
        if found.dataset.format == inspection.UNLABELLED:
            command = shlex.join(["motionwords", "label", str(data[0])])
            say(f"These {found.seconds / 60:.1f} minutes have no labels. To make some: {command}")
    for warning in found.warnings:
        show_warning(warning)


def _summarise(found: "Inspection") -> None:
    dataset = found.dataset
    unit = "spans" if dataset.has_spans else "clips"
    counts = {
        "videos": len(found.videos),
        unit: len(dataset.clips),
        "point events": len(dataset.points),
        "uncoded": len(dataset.ignore),
        "boxes": sum(map(len, dataset.sightings.values())),
        "unreadable": len(found.unreadable),
    }
    listed = (f"{name}: {count}" for name, count in counts.items() if count or name == unit)
    say(f"Format: {dataset.format}; {'; '.join(listed)}.")
    for title, amounts in (("class", found.classes), ("group", found.groups)):
        if amounts:
            say()
            rows = ((name, each.clips, f"{each.seconds:.1f}") for name, each in amounts.items())
            say_table((title, unit, "seconds"), rows)
    if dataset.conflicts:
        say()
        opinions = (
            (dataset.shown(path), name, len(clips), f"{_seconds(clips):.1f}")
            for path, differing in dataset.conflicts
            for name, clips, _ in differing
        )
        say_table(("video", "opinion", unit, "seconds"), opinions)
    say()
    sizes = found.sizes.most_common()
    say_table(("size", "fps", "videos"), ((f"{w}x{h}", f"{r:g}", n) for (w, h, r), n in sizes))
    say()
    say(f"Warnings: {len(found.warnings)}." if found.warnings else "Nothing wrong was found.")


def _seconds(clips: Iterable["Clip"]) -> float:
    return sum((clip.end or 0) - (clip.start or 0) for clip in clips)
