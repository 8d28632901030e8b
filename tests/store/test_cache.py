import errno
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motionwords.errors import MotionwordsWarning, SettingError
from motionwords.store import Compute, FeatureStore, digests
from motionwords.store.cache import Cache
from tests.store.fakes import Brightness, reading, rows, run, start_script, tampered, write_clip

BLOCK = {"values": np.arange(3000, dtype=np.uint8)}  # an entry of just under 4 KiB


def opened(folder, limit=None):
    cache = Cache(folder, limit)
    cache.prepare()
    return cache


def two_passes(extractor, sources, **compute):
    with FeatureStore(Compute(jobs=2, **compute)) as store:
        first = list(map(rows, store.read(reading(extractor, is_repeated=True), sources)))
        assert list(map(rows, store.read(reading(extractor, is_repeated=True), sources))) == first
    return first


def test_adding_ten_clips_describes_only_those_ten(clips, extractor):
    before = run(clips[:14], extractor)
    after = run(clips, extractor)
    assert extractor.uses() == 14 + 10
    assert list(map(rows, after[:14])) == list(map(rows, before))


def test_a_cached_recording_is_the_same_in_every_fact(recording, extractor):
    with tampered(before_frames=lambda video, _: video.warnings.append("is damaged")):
        (fresh,) = run([recording], extractor)
    (cached,) = run([recording], extractor)
    assert extractor.uses() == 7
    assert rows(cached) == rows(fresh)
    assert [replace(c, result=None) for c in cached] == [replace(c, result=None) for c in fresh]
    assert cached[0].warnings == ("is damaged",)
    assert list(cached[0].result[0].values["raw"]) == ["light", "empty"]


def test_runs_of_chunks_fill_the_holes_of_a_cache_and_redo_no_other_stream(
    extractor, cache, tmp_path
):
    long, other = write_clip(tmp_path / "long.mp4", seconds=790), Brightness(revision=2)
    streams = [*reading(extractor).streams, replace(reading(other).streams[0], name="other")]

    def read(streams):
        with FeatureStore(Compute(jobs=2)) as store:
            (chunks,) = store.read(replace(reading(), streams=streams), [long])
        return rows(chunks)

    expected = read(streams[:1])
    uses = extractor.uses()
    assert uses < 40 / 2
    assert (read(streams), extractor.uses()) == (expected, uses)
    for entry in sorted(cache.folder.glob("*.safetensors"))[::7]:
        entry.unlink()
    assert read(streams[:1]) == expected


def test_a_cached_recording_is_not_even_opened(recording, extractor):
    expected = rows(*run([recording], extractor))
    with tampered(info={"no such field": "so opening a video raises"}):
        assert rows(*run([recording], extractor)) == expected


def test_the_rate_that_was_given_is_part_of_the_key(clips, extractor):
    run([clips[0], replace(clips[0], fps=30)], extractor)
    assert extractor.uses() == 2


def test_a_large_file_is_hashed_once_for_as_long_as_it_is_unchanged(tmp_path, monkeypatch):
    cache, path = opened(tmp_path / "c"), tmp_path / "large"
    monkeypatch.setattr(digests, "_SETTLED_SECONDS", 0)
    path.write_bytes(bytes(2**22))
    first = digests.remembered(path, cache)
    with mock.patch.object(digests, "_CHUNK_BYTES", "unusable"):
        assert digests.remembered(path, cache) == first
    stamp = path.stat().st_mtime_ns
    path.write_bytes(b"x" * 2**22)
    os.utime(path, ns=(stamp, stamp))
    assert digests.remembered(path, cache).digest != first.digest


def test_other_settings_are_other_entries(clips, extractor):
    run([clips[0], replace(clips[0], end=1.0), replace(clips[0], start=1.0)], extractor)
    run(clips[:1], replace(extractor, revision=2))
    run([replace(clips[0], label="wave")], extractor)
    assert extractor.uses() == 4


def test_a_changed_video_is_never_served_stale(tmp_path):
    clip = write_clip(tmp_path / "clip.mp4", seed=1)
    stamp = clip.path.stat().st_mtime_ns
    with FeatureStore(Compute(jobs=2)) as store:
        (old,) = store.read(reading(), [clip])
        write_clip(clip.path, seed=2)
        os.utime(clip.path, ns=(stamp, stamp))
        (new,) = store.read(reading(), [clip])
    assert rows(old) != rows(new) == rows(*run([clip])) == rows(*run([clip], cache=False))


def test_a_video_that_changes_while_it_is_read_is_not_kept(tmp_path, cache):
    clip = write_clip(tmp_path / "clip.mp4")
    with tampered(before_frames=lambda _, path: os.utime(path, (1, 1))):
        run([clip])
    assert cache.usage().entries == 0


def test_an_unchanged_file_is_not_hashed_again(clips):
    known = digests.of_path(clips[0].path)._replace(digest="remembered")
    assert digests.of_path(clips[0].path, known).digest == "remembered"
    assert digests.of_path(clips[1].path, known).digest != "remembered"


def test_a_folder_of_frames_is_known_by_every_picture(tmp_path):
    for name in "1.png", "2.png":
        (tmp_path / name).write_bytes(b"one")
    before = digests.of_path(tmp_path)
    (tmp_path / "2.png").write_bytes(b"other")
    assert digests.of_path(tmp_path, before).digest != before.digest


def test_without_the_cache_a_second_pass_decodes_nothing(clips, extractor, cache, tmp_path):
    (scratch := tmp_path / "tmp").mkdir()
    with mock.patch.object(tempfile, "tempdir", str(scratch)):
        two_passes(extractor, clips, cache=False)
    assert extractor.uses() == len(clips)
    assert not cache.folder.parent.exists()
    assert not list(scratch.iterdir())


def test_a_single_pass_without_the_cache_neither_hashes_nor_writes(clips, extractor):
    results = run([clips[0]] * 3, extractor, cache=False, needs_digests=False)
    assert [result[0].digest for result in results] == [""] * 3
    assert extractor.uses() == 3


def test_a_cache_smaller_than_the_job(clips, extractor, cache, monkeypatch):
    monkeypatch.setenv("MOTIONWORDS_CACHE_SIZE", "20 KiB")
    two_passes(extractor, clips)
    assert extractor.uses() == len(clips)
    assert 3 <= cache.usage().entries <= 6


def test_an_unwritable_cache_is_one_warning(clips, extractor, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("MOTIONWORDS_CACHE", str(tmp_path / "file"))
    with pytest.warns(MotionwordsWarning, match="Set MOTIONWORDS_CACHE") as caught:
        two_passes(extractor, clips)
    assert (len(caught), extractor.uses()) == (1, len(clips))


def test_a_read_only_cache_is_still_read(tmp_path):
    cache = opened(tmp_path / "c", 10**6)
    cache.write("old", BLOCK, "facts")
    refusal = OSError(errno.EROFS, "Read-only file system")  # permissions would not stop root
    with mock.patch("os.open", side_effect=refusal), mock.patch("os.utime", side_effect=refusal):
        assert not cache.write("new", BLOCK, None)
        assert cache.read("old")[1] == "facts"


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_disk_that_fills_up_costs_only_time(clips, cache, tmp_path):
    script = f"""
        import resource
        from pathlib import Path
        from tests.store.fakes import Clip, rows, run

        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))
        print(rows(*run([Clip(Path({str(clips[0].path)!r}))])))
    """
    output, errors = start_script(tmp_path, script, PYTHONDONTWRITEBYTECODE="1").communicate()
    assert cache.usage().entries == 0
    assert (output.strip(), errors) == (str(rows(*run(clips[:1]))), "")


def test_the_last_of_the_disk_is_left_for_the_results(tmp_path):
    with mock.patch.object(shutil, "disk_usage", return_value=mock.Mock(free=10**6)):
        assert not opened(tmp_path / "c").write("key", BLOCK, None)


def test_damaged_entries_are_made_again(clips, extractor, cache):
    fresh = run(clips[:3], extractor)
    empty, cut, swapped = sorted(cache.folder.glob("*.safetensors"))
    swapped.write_bytes(cut.read_bytes())
    empty.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:-9])
    for _ in range(2):
        assert list(map(rows, run(clips[:3], extractor))) == list(map(rows, fresh))
    assert extractor.uses() == 6


@given(place=st.integers(0, 400), byte=st.integers(0, 255))
def test_a_changed_byte_never_changes_what_is_read(tmp_path_factory, place, byte):
    cache = opened(tmp_path_factory.mktemp("c"))
    values = np.arange(12, dtype=np.float32).reshape(3, 4).T
    cache.write("key", {"values": values}, [1.5])
    (path,) = cache.folder.glob("*.safetensors")
    content = bytearray(path.read_bytes())
    content[place % len(content)] = byte
    path.write_bytes(content)
    if entry := cache.read("key"):
        np.testing.assert_array_equal(entry[0]["values"], values, strict=True)
        assert entry[1] == [1.5]


def test_two_runs_on_one_cache(clips, monkeypatch):
    expected = list(map(rows, run(clips, cache=False)))
    monkeypatch.setenv("MOTIONWORDS_CACHE_SIZE", "40kB")  # so that they also evict
    run(clips[::2])
    with ThreadPoolExecutor(2) as threads:
        for results in threads.map(lambda jobs: run(clips, jobs=jobs), [1, 2]):
            assert list(map(rows, results)) == expected


def test_the_least_recently_used_go_first(tmp_path):
    limit = 10 * 4096
    earlier = opened(tmp_path / "c", limit)
    for key in "abcdefghij":
        assert earlier.write(key, BLOCK, None)
    earlier.read("a")
    later = opened(tmp_path / "c", limit)
    assert later.write("k", BLOCK, None)
    assert [key for key in "abcdefghijk" if not later.read(key)] == ["b", "c"]


def test_an_entry_larger_than_the_cache_pushes_nothing_out(tmp_path):
    opened(tmp_path / "c", 4 * 4096).write("small", BLOCK, None)
    later = opened(tmp_path / "c", 4 * 4096)
    assert not later.write("large", {"values": np.zeros(10**5)}, None)
    assert later.read("small")


def test_only_its_own_entries_are_counted_and_cleared(clips, cache):
    run(clips[:3])
    own = [cache.folder.parent / f"{'0' * 32}.safetensors", cache.folder / "model.safetensors"]
    for path in own:
        path.write_text("a user's file")
    assert cache.clear().entries == 3
    assert cache.usage() == (0, 0)
    assert all(path.exists() for path in own)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_the_cache_is_private(clips, cache):
    run(clips[:1])
    assert not any(path.stat().st_mode & 0o077 for path in (cache.folder, *cache.folder.iterdir()))


@pytest.mark.parametrize(
    ("text", "limit"),
    [("", 10**10), ("500MB", 5 * 10**8), (" 1.5 g ", 15 * 10**8), ("2GiB", 2**31), ("0", 0)],
)
def test_sizes_as_people_type_them(text, limit, monkeypatch):
    monkeypatch.setenv("MOTIONWORDS_CACHE_SIZE", text)
    assert Cache.of_user().limit == limit


@pytest.mark.parametrize("text", ["lots", "-1GB", "1,5 GB", "20"])
def test_an_unclear_size_is_refused(text, monkeypatch):
    monkeypatch.setenv("MOTIONWORDS_CACHE_SIZE", text)
    with pytest.raises(SettingError, match="such as 500MB"):
        Cache.of_user()
