"""When each frame of a video appears, and when the last one ends, without decoding any."""

import re
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from verletcli.formats.reading import damaged
from verletcli.formats.video_containers import Container, mov_track_length

# Headers round a length to a time scale of their own, commonly 600 or 1000 to the second.
_HEADER_ROUNDING = Fraction(1, 600)


def frame_times(
    path: Path, container: Container, file: InputContainer, stream: VideoStream
) -> tuple[list[Fraction], Fraction]:
    base = stream.time_base or Fraction(1, 1000)
    tick = Fraction(base.numerator, base.denominator)
    codec = stream.codec_context.codec.canonical_name
    stamps, last_delay = [], Fraction(0)
    for packet in file.demux(stream):
        # An AVI has no times but each frame's place in the file.
        stamp = packet.dts if container == "avi" else packet.pts
        if packet.size and stamp is not None and not packet.is_discard and _is_shown(packet, codec):
            stamps.append(stamp)
            last_delay = (packet.duration or 0) * tick
    if not stamps:
        raise damaged(path, "it has no frames")
    first = min(stamps)
    starts = [(stamp - first) * tick for stamp in sorted(stamps)]
    if last_delay <= 0:
        last_delay = starts[-1] / max(len(starts) - 1, 1) or Fraction(1, 30)
    length, stated = starts[-1] + last_delay, None
    if container == "matroska":
        # Most of its packets carry only the track's usual duration.
        stated = _matroska_end(file, stream) - first * tick
    elif container == "mov" and stamps != sorted(stamps):
        # Durations are then gaps in the order of decoding, and none is the last frame's.
        stated = mov_track_length(path, stream.id)
    if stated and stated > starts[-1] and abs(stated - length) > _HEADER_ROUNDING:
        length = stated
    return starts, length


def _is_shown(packet: "av.Packet[VideoStream]", codec: str) -> bool:
    """False for a frame that is stored only for others to refer to."""
    if codec not in ("vp8", "vp9"):
        return True
    data = memoryview(packet)
    if codec == "vp8":
        return bool(data[0] & 0x10)
    # Profile 3 has one more bit before the flags.
    flags = data[0] << 1 if data[0] & 0x30 == 0x30 else data[0]
    repeats_another, shows_itself, is_bundle = flags & 0x08, flags & 0x02, data[-1] >> 5 == 0b110
    return bool(repeats_another or shows_itself or is_bundle)


def _matroska_end(file: InputContainer, stream: VideoStream) -> Fraction:
    """0 if the file does not say."""
    whole = Fraction(file.duration or 0, av.time_base)
    if len(file.streams) == 1:
        return whole
    # The sound may outlast the picture.
    own = re.fullmatch(r"(\d{1,9}):(\d\d):(\d\d\.\d{1,9})", stream.metadata.get("DURATION", ""))
    if not own:
        return Fraction(0)
    hours, minutes, seconds = map(Fraction, own.groups())
    return min(3600 * hours + 60 * minutes + seconds, whole)
