"""`motionwords demo`."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from motionwords.cli import options
from motionwords.cli.evaluate import say_evaluation
from motionwords.cli.predict import say_prediction
from motionwords.cli.printing import say
from motionwords.errors import OutputError
from motionwords.files import check_folder

if TYPE_CHECKING:
    from motionwords.extraction import Compute

_NEXT_STEPS = """
For your own videos, make a folder with a sub-folder for each action, then:

    motionwords inspect  my_clips
    motionwords evaluate my_clips
    motionwords train    my_clips -o my.model
    motionwords predict  my.model new_video.mp4"""


@options.with_options(compute=options.compute_options)
def demo(
    compute: "Compute",
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", help="Keep the videos and the model here."),
    ] = None,
) -> None:
    """Draw a few moving figures, then evaluate, train and predict on them."""
    if output is None:
        with tempfile.TemporaryDirectory(prefix="motionwords-") as folder:
            _run(Path(folder), compute)
    else:
        check_folder(output)
        if output.exists() and any(output.iterdir()):
            raise OutputError(f"{output}: is not empty. Give a new folder.")
        _run(output, compute)
        say()
        say(f"The videos, their labels and demo.model are in {output}.")
    print(_NEXT_STEPS)


def _run(folder: Path, compute: "Compute") -> None:
    from motionwords.api import jobs
    from motionwords.api.demo import draw_demo
    from motionwords.api.videos import predict_places
    from motionwords.extraction import Extraction
    from motionwords.labels import ReadOptions
    from motionwords.model.fitting import every
    from motionwords.model.settings import Settings
    from motionwords.model.storage import load_model, save_model

    say("Drawing stick figures. They are not real footage, and far easier than it.")
    clips, unseen = draw_demo(folder)
    labelled = jobs.read_labelled([clips], ReadOptions())
    say()
    say_evaluation(jobs.evaluate(labelled, Settings(), compute))
    save_model(jobs.train(labelled, Settings(), compute).model, folder / "demo.model")
    model = load_model(folder / "demo.model")
    say()
    say("A model of all those clips, on a figure that it has never seen:")
    with Extraction(compute, single_pass=True) as extraction:
        answers = predict_places(extraction, model, [str(unseen)])
        for answer in every(answer for _, answer in answers):
            say_prediction(Path(answer.path).name, answer, max(map(len, model.labels)))
