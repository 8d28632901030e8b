"""Ridge regression from a step's context to its classes.

It is linear in each stream of words, once that is reduced by PCA. In the scene it has a Gaussian
kernel, by the Nyström method. The normal equations are kept by fold, so that trying a penalty or
holding out a fold costs one small solve.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from motionwords.models.context import Inputs, Tap, gather
from motionwords.models.head import GaussianFeatures, Head, KernelTerm, LinearTerm, gaussians
from motionwords.models.scene import PICTURE, Scene
from motionwords.models.selection import PENALTY, Choices
from motionwords.words.arrays import Floats, Indices, in_blocks
from motionwords.words.projection import Projection, principal_components

SCENE = "scene"
LEAST_SPREAD = 0.02  # a measure that never varied in training must not decide everything later

_WIDE, _NEAR = (-16, -10, -6, -2, 0, 2, 6, 10, 16), (-6, 0, 6)
_MOST_FOR_PCA = 2000
_LANDMARKS = 700
_CONSTANT = 10.0  # the bias is the weight of this feature, so the penalty hardly holds it back


class Window(NamedTuple):
    """Steps whose mean words are a part of the context."""

    first: int
    last: int

    def tap(self, source: str) -> Tap:
        return Tap(source, tuple(range(self.first, self.last + 1)))


SPAN_WINDOWS = Window(-16, -7), Window(-6, -2), Window(-1, 1), Window(2, 6), Window(7, 16)
CLIP_WINDOWS = (Window(-1, 1),)  # clips show nothing of what comes before or after an action

SceneContext = Sequence[tuple[Sequence[Tap], float]]
"""Parts of the scene's context, and each one's share of the kernel's distance."""


def scene_context(scene: Scene) -> SceneContext:
    """The scene around a step. A change is taken up to the step, and from it on."""

    def taps(source: str, offsets: Sequence[int]) -> list[Tap]:
        return [Tap(source, (offset,)) for offset in offsets]

    changes = [Tap(f"change {n}", (n * late,)) for late in (0, 1) for n in scene.change_steps]
    return [
        (taps("motion", _WIDE), 0.38),
        (taps("foreground", _WIDE), 0.38),
        (changes, 0.35),
        (taps("motion map", _NEAR), 0.25),
        ([Tap("foreground map")], 0.25),
        ([Tap(PICTURE)], 0.1),
    ]


def principal_axes(words: NDArray[np.integer], rows: Indices, count: int) -> Projection:
    """The PCA of a stream at some rows, scaled so that a projection has unit length on average."""
    sample = Tap("", (-1, 0, 1)).of(words, rows[:: -(-len(rows) // _MOST_FOR_PCA)])
    mean = sample.mean(axis=0)
    variances, axes = principal_components(sample - mean, count)
    matrix = axes / np.sqrt(max(variances.sum(), np.float32(1)))
    return Projection(matrix, -mean @ matrix)


@dataclass(frozen=True)
class Design:
    """How a context becomes the regression's features. No label is needed to use it."""

    axes: Mapping[str, Projection]
    windows: Sequence[Window]
    kernel: GaussianFeatures | None = None
    whitening: Floats | None = None

    def with_scene(self, context: SceneContext, inputs: Inputs, rows: Indices) -> Self:
        """The design with a kernel whose landmarks are some of these rows."""
        from scipy.linalg import cholesky, solve_triangular

        parts = [gather(taps, inputs, rows) for taps, _ in context]
        widths = np.array([part.shape[1] for part in parts])
        shares = np.repeat(np.array([share for _, share in context]) / np.sqrt(widths), widths)
        sample = np.concatenate(parts, axis=1)
        centre = sample.mean(axis=0)
        scale = (shares / np.maximum(sample.std(axis=0), LEAST_SPREAD)).astype(np.float32)
        count = min(_LANDMARKS, len(sample))
        landmarks = (sample[np.arange(count) * len(sample) // count] - centre) * scale
        factor = cholesky(gaussians(landmarks, landmarks) + 1e-3 * np.eye(count))
        whitening = solve_triangular(factor, np.eye(count)).astype(np.float32)
        taps = tuple(tap for part, _ in context for tap in part)
        kernel = GaussianFeatures(taps, centre, scale, landmarks)
        return type(self)(self.axes, self.windows, kernel, whitening)

    @property
    def widths(self) -> dict[str, int]:
        """How many features each stream gives, in their order. A constant follows them."""
        widths = {name: len(self.windows) * len(axes.offset) for name, axes in self.axes.items()}
        return widths | ({SCENE: len(self.kernel.landmarks)} if self.kernel else {})

    def features(self, inputs: Inputs, reduced: Inputs, rows: Indices) -> Floats:
        """A row of features for each row. `reduced` has the streams' projections."""
        return in_blocks(partial(self._features, inputs, reduced), rows)

    def _features(self, inputs: Inputs, reduced: Inputs, rows: Indices) -> Floats:
        taps = [window.tap(name) for name in self.axes for window in self.windows]
        blocks = [tap.of(reduced[tap.source], rows) for tap in taps]
        if self.kernel and self.whitening is not None:
            blocks.append(self.kernel(inputs, rows) @ self.whitening)
        return np.concatenate([*blocks, np.full((len(rows), 1), _CONSTANT, np.float32)], axis=1)

    def head(self, weights: Floats, temperature: float) -> Head:
        """The head that gives `features @ weights`, straight from the streams."""
        *blocks, constant = np.split(weights, np.cumsum(list(self.widths.values())))
        terms: list[LinearTerm] = []
        biases, kernel = _CONSTANT * constant[0], None
        for (name, axes), block in zip(self.axes.items(), blocks, strict=False):
            for window, part in zip(self.windows, np.split(block, len(self.windows)), strict=True):
                if part.any() or not terms:
                    terms.append(LinearTerm(window.tap(name), axes.matrix @ part))
                    biases += axes.offset @ part
        if self.kernel and self.whitening is not None and blocks[-1].any():
            kernel = KernelTerm(self.kernel, self.whitening @ blocks[-1])
        return Head(tuple(terms), biases, temperature, kernel)


class Ridge:
    """Weighted least squares to one-hot `classes`. A stream's weight divides its penalty."""

    def __init__(
        self,
        design: Design,
        features: Floats,
        classes: NDArray[np.integer],
        n_classes: int,
        weights: Floats,
        folds: Indices,
    ) -> None:
        self._widths = design.widths
        self._by_fold = []
        for fold in range(folds.max() + 1):
            rows = np.flatnonzero((folds == fold) & (weights > 0))
            roots = np.sqrt(weights[rows, None])
            scaled, targets = features[rows], np.eye(n_classes, dtype=np.float32)[classes[rows]]
            scaled *= roots
            self._by_fold.append((scaled.T @ scaled, scaled.T @ (targets * roots)))
        self._gram, self._products = (
            reduce(np.add, each) for each in zip(*self._by_fold, strict=True)
        )
        self._solved: dict[object, Floats] = {}

    def solve(self, choices: Choices, without: int | None = None) -> Floats:
        """The weights, a row a feature and a column a class, from all folds or all but one."""
        from scipy.linalg import cho_factor, cho_solve

        shares = [choices[name] for name in self._widths]
        if (key := (choices[PENALTY], *shares, without)) not in self._solved:
            by_feature = np.repeat([*shares, 1], [*self._widths.values(), 1])
            used = np.flatnonzero(by_feature)
            gram, products = self._gram.copy(), self._products
            if without is not None:
                gram -= self._by_fold[without][0]
                products = products - self._by_fold[without][1]
            gram = gram[used][:, used] if len(used) < len(gram) else gram
            floor = 1e-6 * self._gram.diagonal()[used]  # rounding must not make it indefinite
            gram[np.diag_indices(len(used))] += choices[PENALTY] / by_feature[used] + floor
            factor = cho_factor(gram.T, overwrite_a=True, check_finite=False)
            self._solved[key] = np.zeros_like(products)
            self._solved[key][used] = cho_solve(factor, products[used], check_finite=False)
        return self._solved[key]
