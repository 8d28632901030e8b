"""Models of format 1, rewritten in format 2.

Format 1 left many numbers to the code of its release. They are written out here, and never change.
This works on the files' JSON and arrays alone, so it does not depend on today's defaults.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from motionwords.models.hmm import build_hmm
from motionwords.models.schema import Arrays, pack, unpack
from motionwords.words.encoder import Encoder

Record = dict[str, Any]

_KINDS = {"ChannelEncoder": "channel encoder", "WithAppearance": "dinov2"}
_NEW_FIELDS: dict[str, Record] = {"dense": {"zoom": False, "interleave": False, "rate": 14.0}}
_APPEARANCE_CHANNELS = ("scene", "actor")
_THUMBNAILER = {"kind": "thumbnailer", "revision": 1}
_THUMBNAILS = {"kind": "thumbnails", "name": "thumbnail", "extractor": _THUMBNAILER, "levels": None}
_CHANGES: Record = {"kind": "changes", "name": "changes", "extractor": _THUMBNAILER}
_CHANGES |= {"noise_factor": 8.0, "least": 0.08, "most": 0.3, "lead": 6}
_SCENE = {
    "kind": "scene",
    "motion": [0.1, 0.5],
    "change": [0.2, 0.8],
    "foreground": [0.4, 1.0],
    "change_steps": [4, 10, 24],
    "pace": 0.01,
    "still_pace": 0.02,
    "half_energy": 10.0,
    "first_pace": 2.0,
    "cut": 0.5,
    "calm": 0.1,
}
_WIDE, _NEAR = (-16, -10, -6, -2, 0, 2, 6, 10, 16), {-6: 0.7, 0: 1.5, 6: 0.7}
_UNCALIBRATED = {"kind": "platt", "slope": 1.0, "intercept": 0.0}


def migrate(model: Record, arrays: Arrays) -> Record:
    """The model's JSON in format 2. The arrays that it needs are added to `arrays`."""
    old, settings = _OldModel(model, arrays), _renamed(model["settings"])
    segmenter = old.of_spans if model["spans"] else old.of_clips
    by_actor = bool(model["spans"] and model["spans"]["by_actor"])
    record = {
        "kind": "model",
        "settings": settings
        | {"region": [[None, settings["region"]]] if settings["region"] else []},
        "labels": model["labels"],
        "timeline": segmenter(live=False),
        "live": segmenter(live=True),
        "pooled": [
            {"kind": "pooled words", **stream, "name": f"pooled {name}", "half_floats": False}
            for name, stream in old.streams(live=False).items()
        ],
        "clip_head": old.svm(dict.fromkeys(old.columns), 1 / model["classifier"]["sharpness"]),
        "actors": {"kind": "actors", "together": not by_actor, "detections": [], "revision": 1},
        "choices": [],
        "numeric_labels": model["numeric_labels"],
        "provenance": None,
    }
    return _with_arrays_named(record, arrays)


class _OldModel:
    """One vector held all channels. Here the motion's and the appearance's are streams apart."""

    def __init__(self, model: Record, arrays: Arrays) -> None:
        self._model, self._arrays = model, arrays
        self._classifier = self._loaded(model["classifier"])
        extractor = model["extractor"]
        self._extractor = _renamed(extractor.get("inner") if "region" in extractor else extractor)
        encoder = _renamed(model["encoder"])
        self._parts: dict[str, list[Record]] = {}
        self.columns: dict[str, list[int]] = {}
        ends = np.cumsum([0, *unpack(Encoder, encoder, arrays).widths]).tolist()
        is_seen = [part["channel"]["name"] in _APPEARANCE_CHANNELS for part in encoder["parts"]]
        for number, part in enumerate(encoder["parts"]):
            name = "appearance" if is_seen[number] and not is_seen[0] else "words"
            self._parts.setdefault(name, []).append(part)
            self.columns.setdefault(name, []).extend(range(*ends[number : number + 2]))

    def streams(self, *, live: bool) -> dict[str, Record]:
        """What each stream of words has in common, pooled or by step."""
        motion = self._extractor.get("inner", self._extractor)
        if live and motion["kind"] == "dense":
            motion = motion | {"look_ahead": 0.06}
        appearance = {key: value for key, value in self._extractor.items() if key != "inner"}
        appearance["locator"] = motion
        return {
            name: {
                "name": name,
                "extractor": appearance
                if parts[0]["channel"]["name"] in _APPEARANCE_CHANNELS
                else motion,
                "encoder": {"kind": "encoder", "parts": parts},
            }
            for name, parts in self._parts.items()
        }

    def svm(self, axes: dict[str, Any], temperature: float) -> Record:
        """The clips' classifier, on each stream's coordinates along its `axes`, if it has any."""

        def by_stream(field: str) -> list[NDArray[np.float32]]:
            rows = np.atleast_2d(self._classifier[field])
            blocks = ((rows[:, self.columns[name]], each) for name, each in axes.items())
            return [
                x if each is None else np.pad(x @ each.T, ((0, 0), (0, 1))) for x, each in blocks
            ]

        taps = [_tap(name) for name in axes]
        novelty = {"kind": "novelty", "taps": taps, "centre": np.hstack(by_stream("centre"))[0]}
        novelty["prototypes"] = np.hstack(by_stream("prototypes"))
        novelty["threshold"] = self._classifier["least_familiarity"]
        terms = [_term(tap, block.T) for tap, block in zip(taps, by_stream("weights"), strict=True)]
        head = _head(terms, self._classifier["biases"], temperature)
        return head | {"novelty": novelty, "still_scores": self._classifier["still_scores"]}

    def of_clips(self, *, live: bool) -> Record:
        """The SVM on windows, which are kept as their coordinates in the span of its vectors."""
        classifier, labels = self._classifier, self._model["labels"]
        vectors = np.vstack([classifier[field] for field in ("weights", "prototypes", "centre")])
        axes = {name: np.linalg.qr(vectors[:, at].T)[0].T for name, at in self.columns.items()}
        size, weight = len(labels) + 1, 3.0 if live else 1.0
        one_each = np.ones(size, np.intp)
        hmm = build_hmm(tuple(labels), np.full(size, 100.0), np.ones((size, size)), one_each, 1)
        pause = weight * np.log([1, *[0.1] * len(labels)])
        emission = _emission(weight, _tap("moves"), (1e-9, 0.0, 0.5), pause, 0 * pause)
        return {
            "kind": "segmenter",
            "streams": [*self._by_step(axes, 1 if live else 2, live=live), _CHANGES],
            "scene": None,
            "head": self.svm(axes, 1 / max(classifier["sharpness"], 4.0)),
            "open_set": {
                "kind": "open set",
                "similarity": max(0.6 * classifier["least_familiarity"], 0.1),
                "margin": 0.36 * (2 - 2 / len(labels)),
                "softness": 0.25,
                "least_odds": 1e-3,
                "most_odds": 1.4,
            },
            "decoder": self._decoder([hmm], emission, (0, 0, 0), live=live),
        }

    def of_spans(self, *, live: bool) -> Record:
        """The kernel ridge regression, with the contexts that it was trained on."""
        spans = self._loaded(self._model["spans"])
        ridge = self._loaded(spans["live" if live else "recorded"])

        def taps(source: str, *offsets: int) -> list[Record]:
            return [_tap(source, min(offset, 0) if live else offset) for offset in offsets]

        axes = {name: spans["basis"][:, columns] for name, columns in self.columns.items()}
        blocks = zip(_NEAR.items(), np.split(ridge["weights"], len(_NEAR)), strict=True)
        terms = [
            _term(taps(name, offset)[0], np.pad(share * block, ((0, 1), (0, 0))))
            for (offset, share), block in blocks
            for name in axes
        ]
        scene = taps("motion", *_WIDE) + taps("foreground", *_WIDE)
        scene += [taps(f"change {n}", n * late)[0] for late in (0, 1) for n in (4, 10, 24)]
        scene += taps("motion map", *_NEAR) + taps("foreground map", 0) + taps("picture", 0)
        features = {name: ridge[name] for name in ("centre", "scale", "landmarks")}
        features |= {"kind": "gaussian features", "taps": scene}
        hmms = [_hmm_of(self._loaded(tier)) for tier in spans["tiers"]]
        handicap = np.concatenate([0.1 * np.eye(1, hmm.n_classes)[0] for hmm in hmms])
        head = _head(terms, ridge["biases"] - handicap, temperature=0.2)
        head["kernel"] = {"kind": "kernel term", "features": features, "weights": ridge["heights"]}
        energy, still = _tap("energy", -2, 0, 0 if live else 2), spans["still_shares"]
        stillness = 0.1 * np.log(still), 0.1 * np.log(1 - still)
        emission = _emission(6.0 if live else 3.2, energy, (0.3, 0.4, 0.05), *stillness)
        return {
            "kind": "segmenter",
            "streams": [*self._by_step(axes, 1, live=live), _CHANGES, _THUMBNAILS],
            "scene": _SCENE,
            "head": head,
            "open_set": None,
            "decoder": self._decoder(hmms, emission, (6, 0 if live else 6, 2), live=live),
        }

    def _by_step(self, axes: dict[str, Any], side: int, *, live: bool) -> list[Record]:
        return [
            {"kind": "words", **stream, "side": side, "directed": False}
            | {"reduction": {"kind": "subspace", "axes": axes[name]}}
            for name, stream in self.streams(live=live).items()
        ]

    def _decoder(
        self, hmms: list[Any], emission: Record, onset: tuple[int, int, int], *, live: bool
    ) -> Record:
        return {
            "kind": "decoder",
            "groups": pack(tuple(hmms), self._arrays),
            "emission": emission,
            "onset": {
                "kind": "onset",
                **dict(zip(("before", "after", "least"), onset, strict=True)),
            },
            "lag": 0 if live else 300,
            "least_steps": 2,
            "calibration": _UNCALIBRATED,
            "start_calibration": _UNCALIBRATED,
            "sure": 0.0 if live else None,
        }

    def _loaded(self, record: Record) -> Record:
        """The record with its arrays in place of their names."""
        return {
            field: self._arrays.get(value, value) if isinstance(value, str) else value
            for field, value in record.items()
        }


def _hmm_of(tier: Record) -> Any:
    steps = tier["mean_seconds"].astype(np.float64) / 0.2
    phases = np.r_[1, np.clip(steps[1:] // 3, 1, 5)].astype(np.intp)
    return build_hmm(tuple(tier["labels"]), steps, tier["successions"] + 1.0, phases, 0.01)


def _tap(source: str, *offsets: int) -> Record:
    return {"kind": "tap", "source": source, "offsets": list(offsets or [0])}


def _term(tap: Record, weights: NDArray[Any]) -> Record:
    return {"kind": "linear term", "tap": tap, "weights": weights}


def _head(terms: list[Record], biases: NDArray[Any], temperature: float) -> Record:
    absent = dict.fromkeys(("kernel", "novelty", "still_scores", "network"))
    return {"kind": "head", "terms": terms, "biases": biases, "temperature": temperature, **absent}


def _emission(weight: float, motion: Record, trust: tuple[float, ...], *terms: Any) -> Record:
    names = "half_motion", "least_trust", "still_below", "if_still", "if_moving"
    values = dict(zip(names, (*trust, *terms), strict=True))
    return {"kind": "emission", "weight": weight, "motion": motion, **values}


def _renamed(value: Any) -> Any:
    """Records with a `kind` in place of their class's name, and any fields that came later."""
    if isinstance(value, list):
        return list(map(_renamed, value))
    if not isinstance(value, dict):
        return value
    kind = _KINDS.get(value["type"], value["type"].lower())
    fields = {key: _renamed(item) for key, item in value.items() if key != "type"}
    return {"kind": kind} | _NEW_FIELDS.get(kind, {}) | fields


def _with_arrays_named(value: Any, arrays: Arrays) -> Any:
    if isinstance(value, list):
        return [_with_arrays_named(item, arrays) for item in value]
    if isinstance(value, dict):
        return {key: _with_arrays_named(item, arrays) for key, item in value.items()}
    return pack(value, arrays)
