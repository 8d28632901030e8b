from importlib.util import find_spec

import pytest

from motionwords import Recognizer


@pytest.mark.skipif(not find_spec("transformers"), reason="needs the appearance extra")
def test_a_model_with_appearance_explains_and_searches(drawn_clips, tmp_path):
    labels, unseen = drawn_clips
    clips = sorted(labels.parent.glob("wa*/figure[0-2]*"))
    model = Recognizer(appearance=True, jobs=1).fit(clips, [clip.parent.name for clip in clips])
    assert model.explain(unseen / "wave.mp4", tmp_path / "why.png").label == "wave"
    assert (tmp_path / "why.png").stat().st_size
    best, *_ = model.similar(unseen / "wave.mp4", [clips[0], clips[-1]])
    assert best.path == str(clips[-1])
