"""Thresholds, several cameras, posting, clips, and `evaluate --live`."""

import json
import socket
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import motionwords
from motionwords import MotionwordsWarning, Span
from motionwords.api import posting
from motionwords.api.event_clips import ClipFolder, ClipRecorder
from motionwords.api.live_path import LivePath
from motionwords.errors import SettingError
from motionwords.evaluation.agreement import Compared
from motionwords.evaluation.alarms import Candidate, measure_alarms, turning_points
from motionwords.models.rules import Rules, as_thresholds
from motionwords.records import Timeline
from motionwords.video.reader import Video, probe
from tests.timeline.conftest import LESSONS
from tests.timeline.footage import acted, film
from tests.timeline.test_watching import frames_of


@pytest.fixture
def server():
    """A loopback server that gives its `answers` in turn, then 204, and keeps what it `took`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            event = json.loads(self.rfile.read(int(self.headers["content-length"])))
            status = served.answers.pop(0) if served.answers else 204
            served.took += [event] * (status == 204)
            self.send_response(status)
            self.send_header("location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.answers, served.took = [], []
        served.address = f"http://ann:pw@127.0.0.1:{served.server_port}/hook/s3cret?key=k"
        threading.Thread(target=served.serve_forever, daemon=True).start()
        yield served
        served.shutdown()


@pytest.fixture
def closed_port():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_thresholds_are_read_as_people_type_them():
    known = ["fall", "a=b", "walk"]
    assert as_thresholds(["fall = 0,8", "a=b", "walk"], known) == (
        ("fall", 0.8),
        ("a=b", None),
        ("walk", None),
    )
    for wrong in ("fal=0.8", "fall=high", {"run": 0.5}):
        with pytest.raises(SettingError):
            as_thresholds(wrong, known)
    rules = Rules(0.5, labels=as_thresholds({"fall": 0.2, "walk": None}, known))
    assert [rules.allow(Span(label, 0, 1, 0.3)) for label in known] == [True, False, False]


def test_posts_come_in_order_after_failures_and_a_refusal_is_named(server):
    server.answers += [503, 429, 204, 302]
    with pytest.warns(MotionwordsWarning) as caught, posting.Poster(server.address) as poster:  # noqa: PT031
        for number in (1, 2, 3):
            poster.send({"n": number})
    assert (server.took, poster.undelivered) == ([{"n": 1}, {"n": 3}], 1)
    said = " ".join(str(one.message) for one in caught)
    assert '(answered 302): {"n": 2}' in said
    assert not any(secret in said for secret in ("pw", "s3cret", "key"))


def test_what_a_dead_server_never_took_is_named_at_the_end(closed_port, monkeypatch):
    monkeypatch.setattr(posting, "_CLOSING_SECONDS", 0.3)
    poster = posting.Poster(f"http://127.0.0.1:{closed_port}/")
    with pytest.warns(MotionwordsWarning) as caught, poster:
        poster.send({"n": 1})
    assert poster.undelivered == 1
    assert '{"n": 1}' in str(caught[-1].message)


def test_two_cameras_with_one_label_a_server_and_clips(model_file, server, tmp_path, command):
    hall = film(tmp_path / "a=b.mp4", acted([(None, 2), ("wave", 3), (None, 1)]))
    door = film(tmp_path / "door.mp4", acted([("jump", 3), ("wave", 3)]))
    alarms = "--label", "wave=0.5", "--post", server.address, "--clips", tmp_path / "clips"
    result = command(
        "watch", model_file, f"hall={hall}", door, "--json", "--clip-before", 1, *alarms
    )
    events = [json.loads(line) for line in result.out.splitlines()]
    assert result.status == 0
    assert sorted((one["camera"], one["event"], one["label"]) for one in events) == [
        (camera, kind, "wave") for camera in ("2", "hall") for kind in ("end", "start")
    ]
    assert sorted(server.took, key=str) == sorted(events, key=str)
    start = next(one for one in events if one["camera"] == "hall")
    assert probe(Path(start["clip"])).seconds == pytest.approx(6 - start["time"] + 1, abs=0.5)


def test_a_camera_that_is_down_stops_no_other(model_file, closed_port, tmp_path):
    sources = {
        "down": f"http://127.0.0.1:{closed_port}/",
        "up": film(tmp_path / "v.mp4", acted([("wave", 3)])),
    }
    seen = []
    with motionwords.load(model_file).watch(sources) as events:
        for event in events:
            seen.append((event.camera, event.event))
            if event.event == "end":
                events.close()
    assert seen == [("down", "outage"), ("up", "start"), ("up", "end")]


def test_the_oldest_clips_make_room_and_no_other_file_does(clip_model, tmp_path):
    frames = frames_of(clip_model.model_, acted([("wave", 2)]))
    own = film(tmp_path / "mine.mp4", acted([("wave", 2)]))

    def record(limit, minutes):
        with ClipFolder(tmp_path, 5, limit) as folder:
            recorder, span = ClipRecorder(folder, "../hall"), Span("a/b", 1, 2)
            for frame in frames:
                recorder.push(frame)
            for minute in minutes:
                recorder.start(span, datetime(2027, 1, 2, 3, minute))
                path = recorder.end(span)
        return path

    size = record("1GB", [0]).stat().st_size
    record(f"{2.5 * size / 1000}kB", [1, 2, 3])
    assert sorted(file.name for file in tmp_path.iterdir()) == [
        *(f"_._hall_2027-01-02_03-0{minute}-00.0_a_b.mp4" for minute in (2, 3)),
        own.name,
    ]


def test_alarms_at_each_threshold_in_a_worked_example():
    def rising(start, *confidences):
        spans = (Span("fall", start, start + n, sure) for n, sure in enumerate(confidences, 1))
        return [Candidate(span, span.end + 0.5) for span in spans]

    truth = Timeline(Path(), 1900, (Span("fall", 10, 16), Span("fall", 50, 54)))
    candidates = [*rising(10, 0.3, 0.9), *rising(14, 0.6), *rising(30, 0.6), *rising(1850, 1.0)]
    live = measure_alarms([(Compared("", None, truth, truth, ((1800, 1900),)), candidates)])
    points = {one["threshold"]: one for one in live["labels"]["fall"]}
    said = ("recall", "false_per_hour", "repeats", "delay")
    assert [points[0.25][name] for name in said] == [0.5, 2, 1, 1.5]
    assert [points[0.8][name] for name in said] == [0.5, 0, 0, 2.5]
    assert points[0.95]["recall"] == 0
    assert points[0.8]["false_per_hour_at_most"] == pytest.approx(2.996 / 0.5, rel=1e-3)
    turns = turning_points(points.values())
    assert [(one["threshold"], one["found"], one["false_alarms"]) for one in turns] == [
        (0, 1, 1),
        (0.65, 1, 0),
        (0.95, 0, 0),
    ]
    assert "30 minutes are too short" in live["caveat"]


def test_what_evaluate_measures_live_is_what_watch_then_does(span_labels, tmp_path):
    rows = span_labels.read_text().splitlines()
    last, table = f"take{len(LESSONS) - 1}", tmp_path / "split.csv"
    splits = (f"{row},{'test' if row.startswith(last) else 'train'}" for row in rows[1:])
    table.write_text("\n".join([f"{rows[0]},split", *splits]))
    options = {"live": True, "videos": span_labels.parent, "report": tmp_path / "report"}
    (tested,) = motionwords.evaluate(table, **options).tested
    page = (tmp_path / "report" / "index.html").read_text("utf-8")
    assert "decided live" in page
    assert page.count("<td>1 of 1</td>") >= 3
    with pytest.warns(MotionwordsWarning, match="test split"):
        model = motionwords.Recognizer().fit(table, videos=span_labels.parent).model_

    expected = {}
    for span, time in tested.candidates:
        if span.confidence >= 0.7:
            expected.setdefault((span.label, span.start), time)
    path, read = LivePath(model, Rules(min_confidence=0.7)), []
    with Video(span_labels.with_name(f"{last}.mp4")) as video:
        frames = (read.append(frame.time) or frame for frame in video.frames(path.sampling))
        starts = {
            (s.label, s.start): read[-1] for kind, s in path.events(frames) if kind == "start"
        }
    assert len(starts) >= 3
    assert starts == pytest.approx(expected, abs=0.2)


def test_live_needs_spans(drawn_clips, command):
    result = command("evaluate", drawn_clips[0], "--live")
    assert (result.status, "--live needs recordings" in result.err) == (2, True)
