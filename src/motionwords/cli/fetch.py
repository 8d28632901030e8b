"""`motionwords fetch`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from motionwords.cli.printing import say


def fetch(
    name: Annotated[str, Argument(metavar="SET", help="kth, weizmann or ucf-sports.")],
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    mirror: Annotated[
        str | None,
        Option(metavar="URL", envvar="MOTIONWORDS_MIRROR", help="Where copies of its files lie."),
    ] = None,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Show no progress.")] = False,
) -> None:
    """Download a public data set, and write its label files."""
    from rich import progress
    from rich.console import Console

    from motionwords.labels import public_sets

    name = name.lower().replace("_", "-")
    if public_set := public_sets.PUBLIC_SETS.get(name):
        say(f"Credit: {public_set.credit}.")
        say(f"Terms: {public_set.terms}")
    display = progress.Progress(
        *progress.Progress.get_default_columns(),
        progress.DownloadColumn(),
        console=Console(stderr=True),
        disable=quiet or not sys.stderr.isatty(),
    )
    bars: dict[str, progress.TaskID] = {}

    def show(file: str, done: int, total: int | None) -> None:
        if file not in bars:
            bars[file] = display.add_task(file, total=total)
        display.update(bars[file], completed=done)

    with display:
        label_files = public_sets.fetch(name, folder, mirror=mirror, progress=show)
    for path in label_files:
        say(f"Wrote {path}")
