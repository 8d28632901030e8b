import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import cluster
from sklearn.datasets import load_digits, make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score, euclidean_distances
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from motionwords.words.affinity import AffinityPropagation, find_exemplars
from motionwords.words.affinity.messages import Messages
from motionwords.words.similarities import precomputed, rank_nearest


def blobs(size=300, centres=6, seed=0):
    return make_blobs(size, 8, centers=centres, random_state=seed)


def plain_evidence(s, dampings):
    """Frey and Dueck's updates of every pair; yields a(k,k) + r(k,k) after each round."""
    size = len(s)
    r, a = np.zeros_like(s), np.zeros_like(s)
    allowed = list(zip(*np.nonzero(np.isfinite(s)), strict=True))
    for damping in dampings:
        for i, k in allowed:
            new = s[i, k] - np.delete(a[i] + s[i], k).max()
            r[i, k] = damping * r[i, k] + (1 - damping) * new
        for i, k in allowed:
            votes = sum(max(0, r[j, k]) for j in range(size) if j not in (i, k))
            new = votes if i == k else min(0, r[k, k] + votes)
            a[i, k] = damping * a[i, k] + (1 - damping) * new
        yield r.diagonal() + a.diagonal()


@pytest.mark.parametrize("n_neighbors", [3, 15])
@pytest.mark.parametrize("seed", range(3))
def test_messages_match_the_formulas(seed, n_neighbors):
    random = np.random.default_rng(seed)
    s = -10 * random.random((16, 16))  # neither symmetric nor a distance
    np.fill_diagonal(s, -15 * random.random(16))
    ranking = rank_nearest(precomputed(s), 16, n_neighbors)
    ranked = np.zeros(s.shape, bool)
    np.put_along_axis(ranked, ranking.candidates, True, axis=1)
    messages = Messages(ranking, s.diagonal().copy())
    dampings = [0.5] * 12 + [0.8] * 12
    expected = list(plain_evidence(np.where(ranked, s, -np.inf), dampings))
    assert_allclose([messages.exchange(damping) for damping in dampings], expected, atol=1e-4)


@parametrize_with_checks([AffinityPropagation(), AffinityPropagation(n_neighbors=20)])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_agrees_with_scikit_learn_on_digits():
    digits = load_digits().data[:900]
    ours = AffinityPropagation(random_state=0).fit(digits)
    theirs = cluster.AffinityPropagation(random_state=0).fit(digits)
    assert adjusted_rand_score(ours.labels_, theirs.labels_) >= 0.99
    assert ours.n_iter_ == theirs.n_iter_
    assert_allclose(ours.affinity_matrix_, theirs.affinity_matrix_, rtol=1e-6)
    assert_array_equal(ours.predict(digits), ours.labels_)


def test_takes_similarities_and_a_preference_a_point():
    s = -euclidean_distances(blobs(120)[0], squared=True)
    before = s.copy()
    settings = {"affinity": "precomputed", "preference": -np.linspace(20, 90, 120), "damping": 0.8}
    ours = AffinityPropagation(copy=False, random_state=0, **settings).fit(s)
    theirs = cluster.AffinityPropagation(random_state=0, **settings).fit(s)
    assert_array_equal(ours.cluster_centers_indices_, theirs.cluster_centers_indices_)
    assert_array_equal(s, before)


@pytest.mark.parametrize(
    "change", [sparse.csr_array, lambda points: (points + 3000).astype(np.float32)]
)
def test_storage_and_origin_change_nothing(change):
    points, truth = blobs()
    labels = AffinityPropagation(random_state=0).fit_predict(change(points))
    assert adjusted_rand_score(labels, truth) == 1


def test_threads_change_nothing():
    points = np.random.default_rng(0).random((500, 20), np.float32)
    results = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            results.append(AffinityPropagation(random_state=0).fit(points))
    assert_array_equal(results[0].affinity_matrix_, results[1].affinity_matrix_)
    assert_array_equal(results[0].labels_, results[1].labels_)


def test_the_sparse_form_finds_the_same_clusters_in_less_room():
    points, truth = blobs(600, 20)
    fitted = AffinityPropagation(n_neighbors=40, damping=0.8, random_state=0).fit(points)
    assert adjusted_rand_score(fitted.labels_, truth) > 0.99
    assert fitted.affinity_matrix_.nnz == 600 * 41


@pytest.mark.filterwarnings("ignore:Affinity propagation did not converge")
def test_damping_rises_only_when_the_messages_oscillate():
    points, truth = make_blobs(600, 16, centers=4, random_state=0)
    fixed_rounds = []
    for seed in range(5):  # oscillation is chaotic, and now and then ends by itself
        fixed = AffinityPropagation(adaptive_damping=False, random_state=seed).fit(points)
        fixed_rounds.append(fixed.n_iter_)
        adapted = AffinityPropagation(random_state=seed).fit(points)
        assert adapted.damping_ > fixed.damping_ == 0.5
        assert adapted.n_iter_ < adapted.max_iter
        assert adjusted_rand_score(adapted.labels_, truth) == 1
    assert max(fixed_rounds) == fixed.max_iter
    assert AffinityPropagation(random_state=0).fit(blobs(60)[0]).damping_ == 0.5


def test_the_search_finds_clusters_that_the_median_merges():
    grid = [(10 * x, 10 * y) for x in range(5) for y in range(5)]
    points, truth = make_blobs(100, centers=grid, cluster_std=0.5, random_state=0)
    median = AffinityPropagation(damping=0.9, random_state=0).fit(points)
    searched = AffinityPropagation(damping=0.9, preference="search", random_state=0).fit(points)
    assert len(median.cluster_centers_) < 25
    assert adjusted_rand_score(searched.labels_, truth) == 1


@pytest.mark.parametrize("n_words", [3, 40, 150])
def test_the_size_can_be_asked_for(n_words):
    points = np.random.default_rng(0).random((300, 5), np.float32)
    assert len(find_exemplars(points, n_words, seed=0)) == pytest.approx(n_words, abs=1)


def test_one_round_still_gives_a_cluster():
    with pytest.warns(ConvergenceWarning):
        fitted = AffinityPropagation(preference=-1e6, max_iter=1).fit(blobs()[0])
    assert set(fitted.labels_) == {0}


@pytest.mark.parametrize(
    ("points", "preference", "labels"),
    [
        ([[1, 2]], None, [0]),
        ([[1, 1]] * 4, None, [0, 0, 0, 0]),
        ([[-1, 1], [1, -1]], -4, [0, 1]),
        ([[-1, 1], [1, -1]], -10, [0, 0]),
        ([[0]] * 3 + [[9]] * 3, None, [0, 0, 0, 1, 1, 1]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_points_that_nothing_tells_apart(points, preference, labels):
    fitted = AffinityPropagation(preference=preference, random_state=0).fit(points)
    assert fitted.labels_.tolist() == labels


@given(arrays(np.float32, st.tuples(st.integers(1, 25), st.just(2)), elements=st.integers(0, 3)))
def test_a_vocabulary_is_never_empty_and_repeats_no_word(points):
    words = points[find_exemplars(points, None, seed=0)]
    assert 1 <= len(words) == len(np.unique(words, axis=0))


@pytest.mark.parametrize(
    ("settings", "points", "message"),
    [
        ({"affinity": "precomputed"}, np.zeros((3, 2)), "square"),
        ({"preference": [1, 2]}, np.eye(3), "each of 3 points"),
        ({"preference": "best"}, np.eye(3), "preference"),
        ({"n_neighbors": 0}, np.eye(3), "n_neighbors"),
        ({}, 1e30 * np.eye(3), "overflow"),
    ],
)
@pytest.mark.filterwarnings("ignore:overflow")
def test_wrong_calls_say_why(settings, points, message):
    with pytest.raises(ValueError, match=message):
        AffinityPropagation(**settings).fit(points)
