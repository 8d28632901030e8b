"""Keeping a folder of timelines up to date with folders of recordings, run after run."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from motionwords.api.ledger import Ledger, digest_of_table, state_of
from motionwords.api.timelines import find_timelines
from motionwords.api.videos import as_source
from motionwords.errors import MotionwordsError, OutputError, VideoError, warn
from motionwords.features.streams import digest_of
from motionwords.labels import check_destination, write_timelines
from motionwords.labels.locating import absolute
from motionwords.models.model import Model
from motionwords.models.rules import Rules
from motionwords.records import Region
from motionwords.store import Compute
from motionwords.video.finding import find_videos


@dataclass
class Run:
    """The tables that were `written` or already `done`, and those that were left as they are.

    Somebody has changed the `corrected`; `outdated` are those of them whose recording has changed
    too. The rest were made `by_another` model, or with other options.
    """

    written: list[Path] = field(default_factory=list)
    done: list[Path] = field(default_factory=list)
    corrected: list[Path] = field(default_factory=list)
    outdated: list[Path] = field(default_factory=list)
    by_another: list[Path] = field(default_factory=list)
    errors: list[MotionwordsError] = field(default_factory=list)


def update_timelines(
    model: Model,
    places: Sequence[str],
    folder: Path,
    compute: Compute,
    rules: Rules,
    regions: Sequence[Region],
    actors: bool,
    fps: float | None,
    *,
    force: bool = False,
) -> Run:
    """Write a table for each recording that is new or has changed.

    With `force`, another model's tables are replaced too. A corrected one never is.
    """
    maker = digest_of((model.timeline, regions or model.settings.region, rules, actors, fps))
    run, videos = Run(), _videos_in(places)
    with Ledger.locked(folder) as ledger:
        due, is_due = [], partial(_is_due, ledger, maker, force, run)
        for video, table in ledger.tables_for(videos).items():
            state = state_of(video)  # before it is read, as it may still grow
            if is_due(table, state):
                due.append((video, table, state))
        sources = [as_source(video, fps) for video, *_ in due]
        results = find_timelines(model, sources, compute, rules, regions=regions, actors=actors)
        for (video, table, state), result in zip(due, results, strict=True):
            if isinstance(result, VideoError):
                run.errors.append(result)
            elif is_due(table, state):  # it may have been edited since
                for text in result.warnings:
                    warn(f"{video}: {text}")
                try:
                    write_timelines([result], table, force=True)
                except OutputError as error:
                    run.errors.append(error)
                    continue
                ledger.add(table, result, state, maker)
                run.written.append(table)
    return run


def _videos_in(places: Sequence[str]) -> dict[Path, Path]:
    """Each video once, with its path within the folder that was given. That may be empty yet."""
    videos: dict[str, tuple[Path, Path]] = {}
    for place in map(Path, places):
        for video in find_videos(place):
            inner = Path(absolute(video).name) if video == place else video.relative_to(place)
            videos.setdefault(os.path.realpath(video), (video, inner))
    return dict(videos.values())


def _is_due(ledger: Ledger, maker: str, force: bool, run: Run, table: Path, state: str) -> bool:
    """Whether the table is to be written. If not, it is added to the list that says why."""
    entry = ledger.entries.get(table)
    if not os.path.lexists(table):
        return True
    if entry is None or entry.digest != digest_of_table(table):
        with suppress(OutputError):  # a run may have been stopped before it added the line
            check_destination([], table)
            return True
        run.corrected.append(table)
        run.outdated += [table] * bool(entry and entry.state != state)
    elif entry.maker != maker and not force:
        run.by_another.append(table)
    elif (entry.maker, entry.state) == (maker, state) and ledger.videos[table].exists():
        run.done.append(table)
    else:  # the recording has changed, or moved from where the table says it is
        return True
    return False
