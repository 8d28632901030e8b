"""Decoding one video stream into timed pictures, through damage and with no needless work."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile

import av
from av.container import InputContainer
from av.stream import Discard
from av.video.frame import PictureType

from motionwords.errors import VideoError
from motionwords.video.frames import STILLS_RATE
from motionwords.video.opening import MAX_PIXELS, choose_stream
from motionwords.video.timing import Clock, Flaw, Grid, Picture

# From this many stored pixels to one kept, shrinking smooths block edges as well as a decoder does.
ROUGH_SHRINK = 8
_ROUGH_FROM_PIXELS = 1280 * 720
_MPEG_CODECS = ("mpeg1video", "mpeg2video", "mpeg4")
_MOST_READ_ERRORS = 100  # in a row


class Decoder:
    """The pictures of a container's main video stream. Making one decodes the first of them.

    With `rough`, large pictures are decoded without the deblocking filter.
    """

    def __init__(self, container: InputContainer, name: str, *, rough: bool = False) -> None:
        self.container = container
        self.stream = stream = choose_stream(container, name)
        for other in container.streams:
            if other is not stream:
                other.discard = Discard.all
        self._context = context = stream.codec_context
        self.is_rough = rough and stream.width * stream.height >= _ROUGH_FROM_PIXELS
        context.thread_count = 1  # the cores are shared out between videos
        context.options = {
            "max_pixels": str(MAX_PIXELS),
            "skip_loop_filter": "all" if self.is_rough else "default",
        }
        self.rate, self.period = _rate_and_period(stream)
        assert stream.time_base is not None
        self._tick = stream.time_base.numerator, stream.time_base.denominator
        self._is_avi = container.format.name == "avi"
        self._is_intra_only = context.codec.intra_only
        self._clock = Clock(self.period)
        self._grid: Grid | None = None
        self._origin: tuple[int | None, int | None] | None = None  # first picture's pts and dts
        self._stamps_reorder = False
        self._stamps_follow_storage = self._is_avi  # which has no presentation times
        self.end_time = 0.0
        self.failure: str | None = None  # why reading stopped before the end
        self._resume(self._packets())
        if self._next is None:
            raise VideoError(
                f"{name}: has no frame that can be decoded. Check that it plays, or copy it again."
            )
        self.first = self._next.stored
        aspect = stream.sample_aspect_ratio or context.sample_aspect_ratio or 1
        self.pixel_aspect = float(aspect) if 1 / 8 <= aspect <= 8 else 1.0

    def pictures(self, grid: Grid) -> Iterator[Picture]:
        """Yield the rest of the pictures, less some that `grid` would not keep."""
        self._grid = grid
        return chain([self._next] if self._next else [], self._rest)

    def jump(self, time: float) -> Picture | None:
        """Move to a key frame near `time`, and return the picture that now comes next."""
        assert self._origin is not None
        ticks = (self._origin[0] or 0) + math.floor(time * self._tick[1] / self._tick[0])
        try:
            self.container.seek(ticks, stream=self.stream)
        except av.FFmpegError:
            return None
        self._grid, self.failure, self.end_time = None, None, 0.0
        self._clock = Clock(self.period)
        self._resume(dropwhile(lambda packet: not packet.is_keyframe, self._packets()))
        return self._next if self._next and self._next.stored.pts is not None else None

    def _resume(self, packets: Iterable[av.Packet]) -> None:
        if self._is_avi and self._context.name == "mpeg4":
            packets = _unpacked(packets, self.stream)
        self._rest = self._noting_the_end(self._clock.mend(self._decode(packets)))
        self._next = next(self._rest, None)

    def _packets(self) -> Iterator[av.Packet]:
        errors = 0
        while True:
            try:
                for packet in self.container.demux(self.stream):
                    if packet.size:  # an empty one would tell the decoder that the stream is over
                        packet.is_corrupt |= errors > 0
                        errors = 0
                        yield packet
                return
            except av.FFmpegError as error:
                errors += 1
                if not isinstance(error, av.InvalidDataError) or errors > _MOST_READ_ERRORS:
                    self.failure = error.strerror
                    return

    def _decode(self, packets: Iterable[av.Packet]) -> Iterator[Picture]:
        """Yield pictures at their stated times, which are NaN where the stream states none."""
        context = self._context
        recent: deque[int] = deque(maxlen=8)  # the latest packets' pts
        shown, last_dts = math.nan, None
        suspect = 0  # how many more pictures may lie before the end of some damage
        for packet in chain(packets, [None]):
            try:
                if packet is not None:
                    last_dts = packet.dts
                    suspect = context.reorder_depth + 1 if packet.is_corrupt else suspect
                    is_spare = self._is_spare(packet, recent, shown)
                    if is_spare and self._is_intra_only:
                        continue
                    context.skip_frame = "NONREF" if is_spare else "DEFAULT"
                frames = context.decode(packet)
            except av.FFmpegError:
                suspect = context.reorder_depth + 1
                continue
            for frame in frames:
                if packet is None and last_dts is not None:
                    frame.dts = last_dts = last_dts + self._ticks_a_frame()
                suspect = max(suspect, 2) if frame.is_corrupt else suspect
                shown = self._stated_time(frame)
                yield Picture(shown, frame, Flaw.DAMAGE if suspect else None)
                suspect = max(suspect - 1, 0)
        if suspect:
            self.failure = self.failure or "damaged"

    def _is_spare(self, packet: av.Packet, recent: deque[int], shown: float) -> bool:
        """Say whether the picture in `packet`, if no other depends on it, need not be decoded."""
        pts = packet.pts
        if pts is None:
            return False
        steps_back = bool(recent) and pts < max(recent)
        self._stamps_reorder |= steps_back
        recent.append(pts)
        if self._grid is None or self._origin is None:
            return False
        if self._is_intra_only or (self._is_avi and self._context.name in _MPEG_CODECS):
            # These decoders show such a picture at once, so it follows the one last shown.
            time, earlier = self._seconds(packet.dts, self._origin[1]), shown
        elif steps_back and not self._stamps_follow_storage and self._marks_its_references():
            before = max((stamp for stamp in recent if stamp < pts), default=None)
            time, earlier = (self._seconds(stamp, self._origin[0]) for stamp in (pts, before))
        else:
            return False
        time, earlier = time + self._clock.shift, earlier + self._clock.shift
        if not (time > earlier and self._grid.is_spare(time, earlier)):
            return False
        self.end_time = max(self.end_time, time + 1 / self.rate)
        return True

    def _marks_its_references(self) -> bool:
        if self._context.name == "hevc":
            # Where the header counts several temporal layers, a higher one may still depend on a
            # picture that is marked as no reference (H.265, 3.145; ISO 14496-15, 8.3.3.1).
            header = self._context.extradata or b""
            return len(header) > 21 and header[0] == 1 and header[21] >> 3 & 7 == 1
        return self._context.name in ("h264", *_MPEG_CODECS)

    def _stated_time(self, frame: av.VideoFrame) -> float:
        if self._origin is None:
            self._origin = frame.pts, frame.dts
        # A B-frame is stored after a later picture. If no stamp has stepped back by the time one
        # is shown, the stamps only number the packets, as in a stream copied out of an AVI.
        if not self._stamps_reorder and frame.pict_type == PictureType.B:
            self._stamps_follow_storage = self._origin[1] is not None
        if self._stamps_follow_storage:
            return self._seconds(frame.dts, self._origin[1])
        return self._seconds(frame.pts, self._origin[0])

    def _seconds(self, stamp: int | None, origin: int | None) -> float:
        if stamp is None or origin is None:
            return math.nan
        return (stamp - origin) * self._tick[0] / self._tick[1]

    def _ticks_a_frame(self) -> int:
        return round(self._tick[1] / self._tick[0] / self.rate)

    def _noting_the_end(self, pictures: Iterable[Picture]) -> Iterator[Picture]:
        for picture in pictures:
            self.end_time = max(self.end_time, picture.time + 1 / self.rate)
            yield picture


def _rate_and_period(stream: av.VideoStream) -> tuple[float, float]:
    """Return the frames a second, and the usual seconds between frames where that varies."""
    guessed, average = stream.guessed_rate, stream.average_rate
    rate = float(guessed or average or STILLS_RATE)
    # Without a container, FFmpeg's average is a fixed default.
    if not average or stream.start_time is None:
        return rate, 1 / rate
    return rate, 1 / min(rate, float(average))


def _unpacked(packets: Iterable[av.Packet], stream: av.VideoStream) -> Iterator[av.Packet]:
    """Give each picture its own packet. DivX packs two in one, and skipping would lose both."""
    unpacker = av.BitStreamFilterContext("mpeg4_unpack_bframes", stream)
    for packet in packets:
        yield from unpacker.filter(packet)
