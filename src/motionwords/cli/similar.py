"""`motionwords similar`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from motionwords.cli import options
from motionwords.cli.printing import complain, say, say_json, say_table, show_warning
from motionwords.files import check_output
from motionwords.records import Clip

if TYPE_CHECKING:
    from motionwords.api.searching import Match
    from motionwords.extraction import Compute


@options.with_options(compute=options.compute_options)
def similar(
    model: options.ModelFile,
    query: Annotated[Path, Argument(metavar="QUERY", help="A video of what to look for.")],
    videos: options.Videos,
    compute: "Compute",
    start: options.Start = None,
    end: options.End = None,
    top: Annotated[int, Option(min=1, help="How many matches to give.")] = 20,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Save them, in any format of `timeline`."),
    ] = None,
    label: Annotated[
        str | None, Option(help="Their label in that file. Default: the query's name.")
    ] = None,
    json: options.Json = False,
    force: options.Force = False,
) -> None:
    """Find moments like a query, also of an action that the model does not know."""
    from motionwords.extraction import Extraction

    with Extraction(compute, single_pass=True) as extraction:  # a worker starts up meanwhile
        from motionwords.api.searching import search
        from motionwords.api.timelines import check_destination, save_timelines
        from motionwords.api.videos import list_videos
        from motionwords.model.storage import load_model

        if output:
            paths = [Path(name) for name, _ in list_videos(videos)]
            check_output(output, inputs=[model, query, *paths], force=force)
            check_destination(paths, output, [model, query], force=force)
        example = Clip(query, start=start, end=end)
        found = search(extraction, load_model(model), example, videos, top)
    for error in found.errors:
        complain(error)
    _say_matches(found.matches, json=json)
    if output and (timelines := found.timelines(label or query.stem)):
        # A format with a file a video names those files by the videos that matched.
        check_destination([own.path for own in timelines], output, [model, query], force=force)
        for path in save_timelines(timelines, output, compute):
            if not json:
                say(f"Wrote {path}")
    if found.errors:
        raise typer.Exit(1)


def _say_matches(matches: list["Match"], *, json: bool) -> None:
    if not matches:
        show_warning("Nothing in these videos is like the query.")
    elif json:
        for match in matches:
            say_json(vars(match))
    else:
        rows = [(m.path, f"{m.start:.1f}", f"{m.end:.1f}", f"{m.score:.2f}") for m in matches]
        say_table(("video", "start", "end", "score"), rows)
