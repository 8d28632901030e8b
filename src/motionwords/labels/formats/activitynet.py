"""ActivityNet's JSON: spans in seconds, under each video's id."""

from collections.abc import Iterator

from motionwords.labels import values
from motionwords.labels.formats.base import Entry, Format
from motionwords.labels.source import Source


def read(source: Source) -> Iterator[Entry]:
    for name, record in source.json["database"].items():
        place = f"{source.path}, video {name}"
        split = values.name(record.get("subset"))
        annotations = record.get("annotations") or []
        if not annotations:  # its labels are withheld, so it is not background
            continue
        video = source.find(place, name, f"v_{name}", name.removeprefix("v_"))
        for annotation in annotations:
            start, end = (values.seconds(time, place) for time in annotation["segment"])
            yield Entry(
                place, video, values.label(annotation["label"], place), start, end, split=split
            )


FORMAT = Format("activitynet", lambda source: source.is_json_with("database"), read, published=True)
