"""Actors: two unseen people's Weizmann clips side by side, and one walking across the other.

    python benchmarks/timelines_actors.py

A pair is right if there are exactly two actors, and each one's longest action is that of its side.
For a crossing, a walker is cut out and laid over another clip. The ids have switched unless one id
is on the walker both before and after.
"""

from collections import Counter

import cv2
import numpy as np
from common import print_header, print_row
from timelines_footage import RATE, groups_of, model_without, pixels_of

from motionwords import FrameArray

PAIRS_A_MODEL = 20
CROSSED = ("walk", "side", "jack", "wave2", "pjump")


def side_by_side(left, right):
    length = min(len(left), len(right))
    return FrameArray(np.concatenate([left[:length], right[:length]], axis=2), RATE)


def named_sides(timeline):
    """Each actor's longest action, from left to right."""
    places, seconds = {}, {}
    for sighting in timeline.sightings:
        places.setdefault(sighting.actor, []).append(sighting.box.left + sighting.box.right)
    for span in timeline.spans:
        seconds.setdefault(span.actor, Counter())[span.label] += span.end - span.start
    actors = sorted(places, key=lambda actor: np.mean(places[actor]))
    return [seconds[actor].most_common(1)[0][0] if actor in seconds else None for actor in actors]


def cut_out(pixels):
    """A walker's mask in each frame, and their x as a share of the width."""
    difference = np.abs(pixels - np.median(pixels, axis=0)).max(axis=3)
    masks = np.array([cv2.medianBlur(np.uint8(own > 25), 3) for own in difference], bool)
    return masks, np.array([np.median(np.nonzero(own)[1]) for own in masks]) / pixels.shape[2]


def crossing(walker, other, other_travels):
    """The two in one view, heading for each other if both travel, and the walker's x."""
    masks, places = cut_out(walker)
    if other_travels and np.diff(cut_out(other)[1]).sum() * np.diff(places).sum() > 0:
        other = other[:, :, ::-1]
    if not other_travels:
        other = np.concatenate([other, other[::-1], other])
    length = min(len(walker), len(other))
    pixels = np.where(masks[:length, ..., None], walker[:length], other[:length])
    return FrameArray(pixels, RATE), places[:length]


def keeps_id(timeline, places):
    def nearest(time):
        seen = [own for own in timeline.sightings if abs(own.time - time) < 0.15]
        x = places[round(time * RATE)]
        best = min(seen, key=lambda own: abs(own.box.left + own.box.right - 2 * x), default=None)
        return best and best.actor

    ids = nearest(0.5), nearest(len(places) / RATE - 0.2)
    return ids[0] == ids[1] and len({own.actor for own in timeline.sightings}) == 2


def interactions():
    """For each clip of UT-Interaction: is the longest event right, and of how many?"""
    people = groups_of("ut_interaction")
    for unseen in (list(people)[first::4] for first in range(4)):
        model = model_without(people, *unseen)
        for example in (own for name in unseen for own in people[name]):
            spans = model.timeline(example.source, actors=True).spans
            longest = max(spans, key=lambda span: span.end - span.start, default=None)
            yield bool(longest and longest.label == example.label), len(spans)


def main():
    people, random = groups_of("weizmann"), np.random.default_rng(0)
    names = list(people)
    two, right, kept = [], [], []
    for pair in zip(names[::2], names[1::2], strict=False):
        model = model_without(people, *pair)
        clips = [{own.label: pixels_of(own) for own in people[name]} for name in pair]
        for _ in range(PAIRS_A_MODEL):
            labels = [str(random.choice(list(own))) for own in clips]
            video = side_by_side(clips[0][labels[0]], clips[1][labels[1]])
            found = named_sides(model.timeline(video, actors=True))
            two.append(len(found) == 2)
            right.append(found == labels)
        for walker, other in (clips, clips[::-1]):
            for label in CROSSED:
                video, places = crossing(walker["walk"], other[label], label in CROSSED[:2])
                kept.append(keeps_id(model.timeline(video, actors=True), places))
    print_header("pairs", "two actors", "both named rightly", "crossings", "id switches")
    print_row(
        len(two), f"{np.mean(two):.1%}", f"{np.mean(right):.1%}", len(kept), kept.count(False)
    )
    named, events = np.array(list(interactions())).T
    print_header("interactions", "named rightly", "events in each")
    print_row(len(named), f"{named.mean():.1%}", f"{events.mean():.1f}")


if __name__ == "__main__":
    main()
