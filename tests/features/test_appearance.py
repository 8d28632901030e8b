import json
import shutil
from importlib.util import find_spec

import numpy as np
import pytest
import safetensors.numpy

from motionwords import Clip, FrameArray, Recognizer, load
from motionwords.errors import ModelError
from motionwords.features import appearance
from motionwords.features.appearance import VIDEO
from motionwords.features.appearance.weights import find_weights
from motionwords.features.descriptors import join
from motionwords.features.streams import RawDescriptors
from motionwords.models.settings import Settings
from motionwords.store import Compute, FeatureStore, Reading
from motionwords.video.figures import Figure, act_out
from motionwords.video.reader import Video
from tests.store.fakes import write_clip

needs_extra = pytest.mark.skipif(not find_spec("transformers"), reason="needs the appearance extra")


def test_without_the_extra_the_flag_names_the_install_command(command, drawn_clips, monkeypatch):
    monkeypatch.setattr(appearance, "find_spec", lambda _: None)
    result = command("evaluate", drawn_clips[0], "--appearance")
    assert result.status == 1
    assert 'pip install ".[appearance]"' in result.err


def tinted(figure, channel):
    """A waving figure under red or blue light. Both have the same grey, so motion cannot tell."""
    frames = np.stack(
        [rgb for _, rgb in act_out(Figure.numbered(figure), [("wave", 1.2)], seed=figure)]
    )
    tint = np.array([(40, -15, -28), (-28, 6, 43)][channel])
    return (frames.mean(axis=3, keepdims=True) * 0.6 + 50 + tint).astype(np.uint8)


@needs_extra
def test_choosing_among_the_motions_channels_leaves_it_on():
    recipes = Settings(appearance=True, channels=("hof",)).resolve().recipes
    assert [[one.name for one in each.channels] for each in recipes] == [["hof"], [VIDEO]]


@needs_extra
@pytest.mark.parametrize("weights", [None, "facebook/dinov2-small"])
def test_colour_is_learned_and_other_weights_are_refused(tmp_path, monkeypatch, weights):
    clips = [tinted(figure, channel) for figure in range(5) for channel in (0, 1)]
    Recognizer(appearance=True, weights=weights, jobs=1).fit(clips[:6], ["red", "blue"] * 3).save(
        tmp_path / "model"
    )
    model = load(tmp_path / "model", jobs=1, cache=False)
    assert model.model_.pooled[1].extractor.weights == (weights or "microsoft/xclip-base-patch32")
    assert model.predict(clips[6:]).tolist() == ["red", "blue"] * 2
    mirrored = model.predict_proba([clips[6], clips[6][:, :, ::-1]])
    assert mirrored[0] == pytest.approx(mirrored[1], abs=0.05)

    source, other = find_weights("facebook/dinov2-small"), tmp_path / "other"
    other.mkdir()
    (other / "config.json").write_text(json.dumps(json.loads((source / "config.json").read_text())))
    (other / "model.safetensors").write_bytes(b"other weights")
    monkeypatch.setenv("MOTIONWORDS_WEIGHTS", str(other))
    with pytest.raises(ModelError, match="not the weights"):
        model.predict(clips[6:])


@needs_extra
def test_a_folder_without_weights_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"has no config\.json"):
        Recognizer(weights=tmp_path).fit([tinted(0, 0)] * 4, list("aabb"))


@needs_extra
def test_weights_with_a_part_missing_are_refused(tmp_path):
    source = find_weights("facebook/dinov2-small")
    shutil.copy(source / "config.json", tmp_path)
    arrays = safetensors.numpy.load_file(source / "model.safetensors")
    del arrays["layernorm.weight"]
    safetensors.numpy.save_file(arrays, tmp_path / "model.safetensors", {"format": "pt"})
    with pytest.raises(ModelError, match=r"has no layernorm\.weight"):
        Recognizer(weights=tmp_path, jobs=1).fit([tinted(0, 0)] * 4, list("aabb"))


@needs_extra
@pytest.mark.parametrize(
    ("first", "end", "times"),
    [(0, 0.1, [0]), (0, 5, [0]), (0, 7, [0, 4]), (3, 7.5, [3]), (1.5, 12, [1.5, 4, 8])],
)
def test_the_video_model_sees_every_window_but_a_short_last_one(first, end, times):
    method = Settings(appearance=True).resolve()
    with Video(FrameArray(np.zeros((120, 16, 16), np.uint8), 10)) as video:
        frames = video.frames(method.motion.extractor.sampling, first, end)
        found = join(list(method.recipes[1].extractor.describe(frames)))
    assert found["video"].places[:, 0] == pytest.approx(times)


@needs_extra
def test_the_video_model_gives_a_file_s_chunks_what_it_gives_the_whole(tmp_path):
    stream = RawDescriptors(
        "raw", Settings(appearance=True).resolve().recipes[1].extractor, ("video",)
    )
    path = write_clip(tmp_path / "long.mp4", seconds=21).path
    with FeatureStore(Compute(jobs=1, cache=False)) as store:
        (chunks,) = store.read(Reading([stream]), [Clip(path)])
    in_chunks = join([part.values["raw"] for chunk in chunks for part in chunk.result])["video"]
    with Video(path) as video:
        whole = join(list(stream.extractor.describe(video.frames(stream.extractor.sampling))))
    assert (len(chunks), len(in_chunks)) == (2, 5)
    assert in_chunks.values == pytest.approx(whole["video"].values, abs=0.1)  # threads round apart
