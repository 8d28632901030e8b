"""`motionwords timeline`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from motionwords.cli import options
from motionwords.cli.printing import complain, say, say_table, show_warning
from motionwords.errors import VideoError
from motionwords.records import Clip, Timeline
from motionwords.timeline.budget import time_budget
from motionwords.timeline.rules import Rules

if TYPE_CHECKING:
    from motionwords.extraction import Compute

_SUFFIXES = ".csv .json .vtt .srt .eaf (ELAN) .ls.json (Label Studio) .xlsx (BORIS) .mp4 .html"

Actors = Annotated[bool, Option("--actors", help="Follow each person separately.")]
Region = Annotated[
    str | None,
    Option(metavar="L,T,R,B", help="Use only this part of the view, in place of the model's."),
]


def rule_options(
    min_confidence: Annotated[
        float, Option(help="Leave out actions that are less sure than this, from 0 to 1.")
    ] = Rules.min_confidence,
    min_seconds: Annotated[
        float, Option(help="Leave out actions that are shorter than this.")
    ] = Rules.min_seconds,
) -> Rules:
    """What counts as an action."""
    return Rules(min_confidence, min_seconds)


@options.with_options(rules=rule_options, compute=options.compute_options)
def timeline(
    model: options.ModelFile,
    videos: options.Videos,
    rules: Rules,
    compute: "Compute",
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help=f"The suffix picks the format: {_SUFFIXES}."),
    ] = None,
    actors: Actors = False,
    boxes: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Take the actors from your own tracker's MOT or AVA file."),
    ] = None,
    region: Region = None,
    truth: Annotated[
        list[Path] | None,
        Option(metavar="LABELS", help="Show this label file's spans on the .html page too."),
    ] = None,
    force: options.Force = False,
) -> None:
    """Find what happens in long recordings, and when."""
    from motionwords.api.pages import read_truths
    from motionwords.api.timelines import (
        check_destination,
        find_timelines,
        limited_to,
        save_timelines,
    )
    from motionwords.api.videos import list_videos
    from motionwords.model.storage import load_model

    listed = list(list_videos(videos))
    paths = [Path(name) for name, error in listed if error is None]
    if output:
        check_destination(paths, output, [model, *(boxes or ())], force=force)
    truths = read_truths(truth or (), paths, output)
    trained, sources = limited_to(load_model(model), region), [Clip(path) for path in paths]
    results = find_timelines(trained, sources, compute, rules, actors=actors, box_files=boxes or ())
    timelines = []
    for result in (*(error for _, error in listed if error), *results):
        if isinstance(result, VideoError):
            complain(result)
            continue
        timelines.append(result)
        for text in result.warnings:
            show_warning(f"{result.path}: {text}")
    if timelines:
        written = save_timelines(timelines, output, compute, truths) if output else []
        if not output:
            _say_spans(timelines)
        _say_budget(timelines)
        for path in written:
            say(f"Wrote {path}")
    if len(timelines) < len(listed):
        raise typer.Exit(1)


def _say_spans(timelines: Sequence[Timeline]) -> None:
    rows = [
        (
            own.path,
            f"actor {span.actor}: {span.label}" if span.actor else span.label,
            f"{span.start:.1f}",
            f"{span.end:.1f}",
            f"{span.confidence:.0%}",
        )
        for own in timelines
        for span in own.spans
    ]
    if rows:
        say_table(("video", "action", "start", "end", "sure"), rows, n_left=2)
        say()


def _say_budget(timelines: Sequence[Timeline]) -> None:
    seconds = sum(own.seconds for own in timelines)
    if shares := time_budget(timelines):
        rows = [(own.label, own.spans, f"{own.total:.1f}", f"{own.mean:.1f}") for own in shares]
        say_table(("action", "count", "total s", "mean s"), rows)
        say()
    count = sum(own.spans for own in shares)
    say(f"{count or 'No'} {'span' if count == 1 else 'spans'} in {seconds:.1f} s of video.")
