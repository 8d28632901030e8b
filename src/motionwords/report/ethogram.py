"""The ethogram: each track's spans over time, as a figure for a paper."""

import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font
from matplotlib.patches import Patch
from matplotlib.typing import ColorType

from motionwords.analysis.tables import Observation, labels_of
from motionwords.outputs import Kind
from motionwords.report.fonts import font_file_for
from motionwords.video.marks import png_mark, rendering

MOST_TRACKS = 120

_CREATOR = "motionwords ethogram"
_INCHES = 7.0  # the width of a journal's page
_LANE_INCHES, _LEAST_LANE_INCHES, _MOST_INCHES = 0.17, 0.03, 9.0
_LONGEST_NAME = 40
_LETTERS_ACROSS, _KEY_LETTERS = 105, 9  # in the legend
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000", "#bbb01e")
_UNITS = ((3 * 3600, 3600, "h"), (300, 60, "min"), (0, 1, "s"))

KINDS = {
    "png": rendering("ethogram"),
    "svg": Kind("ethogram", lambda path: _CREATOR.encode() in path.read_bytes()[:2048]),
}


def draw_ethogram(tracks: Sequence[Observation]) -> dict[str, bytes]:
    """The figure in each of the `KINDS`. Each track has a lane for each label."""
    labels = labels_of(tracks)
    font = font_file_for("".join([*labels, *map(_title, tracks)]))
    families = ["DejaVu Sans", *([get_font(font).family_name] if font else [])]
    style: dict[Any, Any] = {"font.size": 8, "font.family": families, "text.parse_math": False}
    with mpl.rc_context(style | {"svg.fonttype": "none", "svg.hashsalt": _CREATOR}):
        figure = _figure(tracks, labels)
        marks = {"png": png_mark(KINDS["png"]), "svg": {"Creator": _CREATOR, "Date": None}}
        contents = {suffix: io.BytesIO() for suffix in KINDS}
        for suffix, content in contents.items():
            figure.savefig(content, format=suffix, dpi=300, metadata=marks[suffix])
    return {suffix: content.getvalue() for suffix, content in contents.items()}


def _figure(tracks: Sequence[Observation], labels: Sequence[str]) -> Figure:
    depth = max(len(labels), 1) + 1  # a lane's gap parts the tracks
    lane = _MOST_INCHES / (len(tracks) * depth)
    names_lanes = lane >= 0.75 * _LANE_INCHES
    lane = max(min(lane, _LANE_INCHES), _LEAST_LANE_INCHES, 0.14 / depth)
    figure = Figure(
        figsize=(_INCHES, min(0.9 + lane * len(tracks) * depth, 60)), layout="constrained"
    )
    axes, longest = figure.subplots(), max(track.seconds for track in tracks)
    unit, symbol = next((unit, symbol) for least, unit, symbol in _UNITS if longest >= least)
    many = mpl.colormaps["turbo"].resampled(max(len(labels), 1))
    colours = {
        label: _COLOURS[n] if len(labels) <= len(_COLOURS) else many(n)
        for n, label in enumerate(labels)
    }
    for number, track in enumerate(tracks):
        _draw_track(axes, track, colours, number * depth, unit)
    handles = []
    if names_lanes:
        places = [n * depth + lane for n in range(len(tracks)) for lane in range(len(labels))]
        axes.set_yticks(places, [_short(label) for label in labels] * len(tracks))
        for number, track in enumerate(tracks):
            axes.text(
                0, number * depth - 0.6, _title(track), va="bottom", fontweight="bold", size=7
            )
    else:
        middles = [number * depth + depth / 2 - 1 for number in range(len(tracks))]
        axes.set_yticks(middles, [_title(track) for track in tracks], size=6)
        handles = [Patch(color=colour, label=f" {_short(n)}") for n, colour in colours.items()]
    if any(track.gaps for track in tracks):
        handles.append(Patch(facecolor="white", edgecolor="#999", hatch="////", label="uncoded"))
    if handles:
        fitting = _LETTERS_ACROSS // (
            max(len(str(one.get_label())) for one in handles) + _KEY_LETTERS
        )
        columns = math.ceil(len(handles) / math.ceil(len(handles) / fitting))
        figure.legend(handles=handles, loc="outside upper center", ncols=columns, frameon=False)
    axes.set(xlim=(0, longest / unit or 1), xlabel=f"time ({symbol})")
    axes.set_ylim(len(tracks) * depth - 1.2, -1.5)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
    return figure


def _draw_track(
    axes: Axes, track: Observation, colours: Mapping[str, ColorType], top: int, unit: float
) -> None:
    band = top - 0.5, max(len(colours), 1)
    axes.broken_barh([(0, track.seconds / unit)], band, facecolor="#f2f2f2")
    gaps = [(start / unit, (end - start) / unit) for start, end in track.gaps]
    axes.broken_barh(gaps, band, facecolor="white", edgecolor="#999", hatch="////", linewidth=0)
    for lane, (label, colour) in enumerate(colours.items(), top):
        spans = (span for span in track.spans if span.label == label)
        if bars := [(span.start / unit, (span.end - span.start) / unit) for span in spans]:
            axes.broken_barh(bars, (lane - 0.4, 0.8), color=colour, linewidth=0.3)  # for instants


def _title(track: Observation) -> str:
    return ", ".join(map(_short, filter(None, (track.name, track.actor))))


def _short(name: str) -> str:
    name = name.encode(errors="replace").decode()
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"
