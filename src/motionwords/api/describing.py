"""A model's account of itself, with a paragraph for a paper's methods."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from motionwords.features.appearance import Dinov2, XClip
from motionwords.features.colours import Colours
from motionwords.features.dense import UpperMotion, ViewMotion
from motionwords.features.streams import Words
from motionwords.models.model import Model
from motionwords.models.provenance import GUESSED_SECONDS, Provenance
from motionwords.models.references import REFERENCES
from motionwords.records import STEP

_FORMAT_1_VERSION = "0.1.0"
_EXTRAS = {
    UpperMotion: "the upper half of that region",
    ViewMotion: "the flow of the whole view",
    Colours: "patches of colour",
}
_PRETRAINED = {
    XClip: "A frozen X-CLIP video encoder described appearance (Ni et al., 2022).",
    Dinov2: "A frozen DINOv2 encoder described appearance (Oquab et al., 2024).",
}
_DECODER = "a hidden Markov model (Rabiner, 1989)"
_DESCRIPTORS = {
    "dense": "histograms of gradients, optical flow and motion boundaries around the main region "
    "of motion, with camera motion removed (Wang and Schmid, 2013)",
    "hoirm": "histograms of gradients and flow at space-time interest points, and of the motion of "
    "their region (Huan et al., 2019)",
    "sift": "SIFT descriptors at moving keypoints (Moussa et al., 2015)",
}


def describe_model(model: Model) -> dict[str, Any]:
    """What `inspect MODEL --json` prints. What the model does not know is None."""
    known, methods = model.provenance, _methods(model)
    return {
        "labels": list(model.labels),
        "trained": known and known.trained,
        "version": known.version if known else _FORMAT_1_VERSION,
        "learned_from": _unit(model),
        "settings": asdict(model.settings),
        "choices": {one.name: one.value for one in model.choices},
        "data": known and _data(known),
        "held_out": known and known.held_out and asdict(known.held_out),
        "methods": methods,
        "references": [text for cited, text in REFERENCES.items() if cited in methods],
    }


def _data(known: Provenance) -> dict[str, Any]:
    return {
        "videos": known.n_videos,
        "groups": known.n_groups,
        "seconds": known.seconds,
        "labels": {
            one.label: {
                "count": one.count,
                "seconds": one.seconds,
                "right": one.right,
                "too_little": one.are_few,
            }
            for one in known.examples
        },
    }


def _methods(model: Model) -> str:
    version = model.provenance.version if model.provenance else _FORMAT_1_VERSION
    opening = f"Actions were recognised with motionwords {version}."
    return " ".join([opening, *_features(model), _classifier(model), *_training(model)])


def _features(model: Model) -> Iterator[str]:
    segmenter = model.timeline
    kinds = {type(stream.extractor) for stream in (*segmenter.streams, *model.pooled)}
    words = next(stream for stream in segmenter.streams if isinstance(stream, Words))
    encoded = (
        "Fisher vectors (Perronnin et al., 2010)"
        if "fisher" in words.encoder.parts[0].channel.encoding
        else "a bag of visual words (Csurka et al., 2004)"
    )
    if count := len(model.settings.region):
        yield f"The view was cut to {count} fixed {'regions' if count > 1 else 'region'}."
    yield f"Motion was described by {_DESCRIPTORS[model.settings.method]}, encoded as {encoded}."
    if extras := [text for kind, text in _EXTRAS.items() if kind in kinds]:
        yield f"Clips were also described by {', and by '.join(extras)}."
    if segmenter.head.kernel:
        yield "Coarse maps of the whole view gave the place of motion, change and foreground."
    yield from (text for kind, text in _PRETRAINED.items() if kind in kinds)


def _classifier(model: Model) -> str:
    if model.timeline.scene:
        head = "ridge regression"
        if model.timeline.head.network:
            head += " and a temporal convolution network (Abu Farha and Gall, 2019)"
        return f"Steps of {STEP} s were scored by {head}, and joined into spans by {_DECODER}."
    is_ridge = bool(model.provenance) and model.settings.method == "dense"
    head = "ridge regression" if is_ridge else "a linear support vector machine"
    return f"Clips were classified by {head}, and recordings were cut into spans by {_DECODER}."


def _training(model: Model) -> Iterator[str]:
    if known := model.provenance:
        count = sum(one.count for one in known.examples)
        yield (
            f"The model was trained on {count} labelled {_unit(model)} of {len(model.labels)} "
            f"actions, in {known.seconds / 60:.1f} minutes of video."
        )
    if guessed := {one.name: one.value for one in model.choices}.get(GUESSED_SECONDS):
        yield (
            f"It also learned from its own guesses on {guessed / 60:.1f} minutes that were not "
            "coded, by self-training."
        )
    if known and (score := known.held_out):
        folds = score.protocol.partition(". ")[0]
        yield f"In cross-validation over {folds}, {score.measure} was {score.value:.1%}."


def _unit(model: Model) -> str:
    return "spans" if model.timeline.scene else "clips"
