"""`motionwords transform`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from motionwords.cli import options
from motionwords.cli.printing import complain, say
from motionwords.cli.timeline import Region
from motionwords.errors import SettingError, VideoError

if TYPE_CHECKING:
    from motionwords.api.transforming import Steps
    from motionwords.store import Compute


@options.with_options(compute=options.compute_options)
def transform(
    model: options.ModelFile,
    videos: options.Videos,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.csv", help="The table.")],
    compute: "Compute",
    features: Annotated[bool, Option("--features", help="Add each step's features.")] = False,
    region: Region = None,
    fps: options.Fps = None,
    force: options.Force = False,
) -> None:
    """Write each action's probability for every 0.2 s."""
    from motionwords.api import transforming
    from motionwords.api.videos import as_source, list_videos
    from motionwords.models.storage import load_model
    from motionwords.outputs import check_output
    from motionwords.tracking.regions import as_regions

    if output.suffix.lower() != ".csv":
        raise SettingError(f"{output}: the table is a CSV file. End its name with .csv.")
    listed = list(list_videos(videos))
    paths = [Path(name) for name, error in listed if error is None]
    errors = [error for _, error in listed if error]
    check_output(output, transforming.STEP_TABLE, inputs=[model, *paths], force=force)
    sources = [as_source(path, fps) for path in paths]
    results = transforming.transform(load_model(model), sources, compute, as_regions(region))

    def readable() -> Iterator["Steps"]:
        for result in results:
            if isinstance(result, VideoError):
                errors.append(result)
            else:
                yield result
        for error in errors:
            complain(error)
        if len(errors) == len(listed):
            raise typer.Exit(1)  # before an earlier table is replaced

    transforming.write_steps(output, readable(), features=features, force=force)
    say(f"Wrote {output}")
    if errors:
        raise typer.Exit(1)
