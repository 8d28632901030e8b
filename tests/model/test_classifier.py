import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import LinearSVC

from motionwords.evaluation.measures import calibration_error
from motionwords.model.calibration import fit_sharpness, softmax
from motionwords.model.classifier import fit_classifier
from motionwords.model.svm import solve
from motionwords.words.normalisation import unit_length


def clouds(count, width, apart, seed=0):
    classes = np.arange(count) % 3
    vectors = np.random.default_rng(seed).normal(size=(count, width))
    return unit_length(np.float32(vectors + apart * np.eye(width)[classes])), classes


@pytest.mark.parametrize("cost", [0.1, 1, 10])
def test_the_solver_agrees_with_liblinear(cost):
    vectors, classes = clouds(90, 40, apart=2)
    signs = np.where(classes[:, None] == np.arange(3), 1, -1)
    signs[:10] = 0
    coefficients, biases = solve(vectors, signs, np.full(90, cost))
    reference = LinearSVC(C=cost, tol=1e-8, max_iter=100_000).fit(vectors[10:], classes[10:])
    assert_allclose(coefficients.T @ vectors, reference.coef_, atol=0.03)
    assert_allclose(biases, reference.intercept_, atol=0.03)


def test_the_temperature_that_made_the_labels_is_recovered():
    random = np.random.default_rng(0)
    scores = random.normal(size=(4000, 4)).astype(np.float32)
    truth = np.array([random.choice(4, p=own) for own in softmax(scores, 2.5)])
    assert fit_sharpness(scores, truth) == pytest.approx(2.5, rel=0.1)


def test_a_few_right_answers_do_not_make_a_model_certain():
    scores = np.float32([(1, -1), (-1, 1)] * 2)
    assert softmax(scores, fit_sharpness(scores, np.array([0, 1] * 2))).max() < 0.95


@pytest.mark.parametrize("width", [30, 400])  # fewer values than clips, and more
def test_confidence_matches_accuracy_on_new_vectors(width):
    vectors, classes = clouds(360, width, apart=2)
    classifier = fit_classifier(vectors, classes, np.arange(360), c=10, seed=0)
    vectors, classes = clouds(3000, width, apart=2, seed=1)
    probabilities = classifier.probabilities(vectors)
    right = probabilities.argmax(axis=1) == classes
    assert 0.55 < right.mean() < 0.95
    assert calibration_error(probabilities.max(axis=1), right) < 0.08


def test_vectors_from_elsewhere_are_unfamiliar():
    vectors, classes = clouds(60, 100, apart=10)
    classifier = fit_classifier(vectors, classes, np.arange(60), c=10, seed=0)
    known = clouds(300, 100, apart=10, seed=1)[0]
    assert np.mean(classifier.familiarity(known) > classifier.least_familiarity) > 0.85
    assert (classifier.familiarity(known[:, ::-1]) < classifier.least_familiarity).all()


def test_a_class_a_group_is_still_calibrated():
    vectors, classes = clouds(30, 100, apart=10)
    classifier = fit_classifier(vectors.copy(), classes, classes, c=10, seed=0)
    assert classifier.probabilities(vectors).max(axis=1).min() > 0.9


def test_still_clips_are_a_class_of_their_own_if_training_had_them():
    vectors, classes = clouds(30, 100, apart=10)
    vectors[classes == 2] = 0
    classifier = fit_classifier(vectors.copy(), classes, np.arange(30), c=10, seed=0)
    assert classifier.probabilities(vectors).argmax(axis=1).tolist() == classes.tolist()
    assert classifier.familiarity(vectors[2]) > classifier.least_familiarity


def test_a_large_class_does_not_swallow_a_small_one():
    vectors, classes = clouds(180, 1000, apart=6)
    kept = (classes == 0) | (np.arange(180) < 18)
    classifier = fit_classifier(vectors[kept], classes[kept], np.arange(kept.sum()), c=10, seed=0)
    vectors, classes = clouds(300, 1000, apart=6, seed=1)
    assert (classifier.scores(vectors).argmax(axis=1) == classes)[classes > 0].mean() > 0.7
