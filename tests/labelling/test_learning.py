from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motionwords
from motionwords.api.labelling.describing import describe
from motionwords.api.labelling.document import Document, Stretch
from motionwords.api.labelling.learning import Guesser, Learner, on_one_thread
from motionwords.api.labelling.pool import MomentPool
from motionwords.labels import intervals
from motionwords.labels.coded import CodedVideo, Row
from motionwords.labels.label_table import LabelTable
from motionwords.records import Clip
from motionwords.store import Compute, FeatureStore
from tests.labelling.helpers import TRUTH, true_label
from tests.videos import write_action

answers = st.tuples(
    st.floats(0, 45).map(lambda start: round(start, 2)),
    st.sampled_from([0.01, 0.3, 2, 9]),
    st.sets(st.sampled_from("abc"), max_size=2),
)


@pytest.fixture(scope="module")
def study(drawn_recordings):
    path = drawn_recordings / "recording1.mp4"
    with FeatureStore(Compute()) as store, on_one_thread():
        learner = Learner(store, 0)
        *_, last = describe(store, [Clip(path)], (), learner.streams, learner.scene)
        pool = MomentPool({path: last.outcome}, [None], 0)
        yield SimpleNamespace(learner=learner, pool=pool, path=path, seconds=last.seconds)


@settings(max_examples=15)
@given(st.lists(answers, min_size=1, max_size=4))
def test_any_few_answers_give_guesses_and_questions_about_uncoded_time(study, given_answers):
    video, fitted, pool = CodedVideo.unseen(study.seconds), None, study.pool
    for start, length, labels in given_answers:
        times = start, min(start + length, study.seconds)
        video = video.filled(None, [times], [Row(*times, label) for label in labels])
        document = Document().with_video(study.path, video)
        fitted = study.learner.fit(pool.descriptions, document, fitted)
    beliefs = fitted and pool.beliefs(fitted.timeline.segmenter)
    for stretch, *_ in pool.queue(document, beliefs, 6):
        assert not intervals.difference([stretch.times], video.uncoded())
    if fitted:
        guesser = Guesser(fitted.timeline.segmenter, pool.descriptions, [None])
        assert set(guesser.labels) == set(document.labels)
        assert guesser.labels_in(Stretch(study.path, None, 100, 102)) is None


def test_uncoded_time_up_to_a_videos_end_teaches_no_background(study):
    video = CodedVideo.unseen(study.seconds).filled(None, [(42, 44)], [Row(42, 44, "a")])
    assert not study.learner.fit(study.pool.descriptions, Document().with_video(study.path, video))


@pytest.mark.parametrize(("action", "frames"), [("still", 100), ("slide", 15), ("slide", 30)])
def test_a_video_that_is_still_or_very_short_is_asked_about(tmp_path, action, frames):
    found = motionwords.suggest(write_action(tmp_path / "a.mp4", action, frames=frames))
    assert intervals.union((one.start, one.end) for one in found) == [(0, frames / 25)]


def test_training_on_scattered_moments_learns_how_long_actions_last(folder):
    """Moments of one second would teach the decoder that each action has a single phase."""
    videos = {}
    for name in list(TRUTH)[:3]:
        video = CodedVideo.unseen(60)
        for start in range(1, 36, 3):
            label = true_label(name, start, start + 1)
            video = video.filled(None, [(start, start + 1)], [Row(0, 60, label)] if label else [])
        videos[folder / name] = video
    LabelTable(folder / "labels.csv").write(videos)
    table = (folder / "labels.csv").read_bytes()
    model = motionwords.Recognizer().fit(folder / "labels.csv")
    (hmm,) = model.model_.timeline.decoder.groups
    assert len(hmm.states) > 2 * hmm.n_classes
    found = [
        span.label
        for span in model.timeline(folder / "recording4.mp4").spans
        if span.end - span.start > 2
    ]
    assert found == [label for label, *_ in TRUTH["recording4.mp4"]]
    assert (folder / "labels.csv").read_bytes() == table
    assert 36 < model.describe()["choices"]["self-trained seconds"] <= 3 * 48
    assert "by self-training" in model.describe()["methods"]
