"""From labelled clips to a folder with all of one paper's tables and figures."""

from collections.abc import Sequence
from pathlib import Path

from motionwords.experiments import hoirm, sift
from motionwords.experiments.exhibits import Study, write_study
from motionwords.experiments.printed import recognise_set
from motionwords.experiments.protocols import as_the_papers_take_them
from motionwords.experiments.trials import Bench
from motionwords.extraction import Compute, Extraction
from motionwords.model.examples import Example
from motionwords.model.settings import Settings

STUDIES = {"hoirm": hoirm.study, "sift": sift.study}
STEPS = ".steps"


def reproduce(
    paper: str, examples: Sequence[Example], origin: str, folder: Path, compute: Compute, seed: int
) -> Study:
    """Run the paper's experiments, or those that an earlier run into `folder` did not finish."""
    method, clips = Settings(paper, seed=seed).resolve(), as_the_papers_take_them(examples)
    with Extraction(compute) as extraction:
        bench = Bench(extraction, method, clips, origin=origin, steps=folder / STEPS, seed=seed)
        public_set = recognise_set(bench.examples)
        study = STUDIES[paper](bench, public_set)
    facts = {
        "paper": paper,
        "data": origin,
        "public_set": public_set or None,
        "clips": len(bench.examples),
        "classes": len(bench.labels),
        "seed": seed,
    }
    write_study(study, folder, facts)
    return study
