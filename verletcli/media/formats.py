"""A file's reader is chosen by its content, and an output's writer by its ending.

An animation is read as a browser would play it, once through and a frame at a time. In an animated
picture, a delay of 10 ms or less is played as 100 ms. A file's structure is always checked to its
end first, even if only its beginning is wanted.

- verletcli reads GIF, APNG and WebP itself, and disposes of and blends frames as a browser does.
- imageio reads animated AVIF, timed to the millisecond, and TIFFs of several pages, whose
  thumbnails are skipped. Each is first decoded once to its end, to check it and to find its timing.
  An AVIF's compressed bytes are held in memory.
- PyAV reads MP4, MOV, WebM, Matroska and AVI.
- Pillow reads stills in PNG, JPEG, GIF, WebP, BMP, TIFF, Netpbm and AVIF. They may have different
  colour modes. Values of 16 bits are scaled to 8, and EXIF rotation is applied. In a folder, hidden
  files and files that are not pictures are skipped.
- resvg draws an `.svgz`, or a folder or glob that has SVGs and no other pictures, each at its own
  size or at `--size`.

Any other format is an error. That includes playlists, so reading a file never opens another file or
a URL.

Of a file that holds several pictures, just one is never read in silence. An animation or a TIFF of
several pages is an error in a folder or glob. JPEG, PNG or Netpbm pictures joined end to end are an
error there and as a source. As a board's `image`, each gives its first picture, with a warning. So
does an MPO, a camera's JPEG with a preview or a second view, wherever it is used.

Reference: How files are read
"""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from verletcli.errors import VerletError, needs_extra
from verletcli.media.codec import StoredClip, Writer
from verletcli.support.text import refuse_lfs_pointer
from verletcli.values import Size

# Enough of a file to tell its format.
_HEAD = 4096
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


class Format(NamedTuple):
    """An output format: where its writer is, and what it can store."""

    name: str
    module: str
    writer: str
    alpha: bool = True
    loops: bool = True
    lossy: bool = False
    # Above this, browsers slow the clip down.
    top_fps: int = 1000

    @property
    def is_video(self) -> bool:
        return self.module == ".video_writer"

    def load(self) -> type[Writer]:
        with _video_extra():
            writer: type[Writer] = getattr(import_module(self.module, __package__), self.writer)
        return writer


GIF = Format("GIF", ".gif", "GifWriter", top_fps=50)
FOLDER = Format("a folder of frames", ".folder", "FolderWriter", loops=False)
# The files that FOLDER writes, and so may replace.
FRAME_FILES = f"frame-{'[0-9]' * 6}.png"
BY_ENDING = {
    ".gif": GIF,
    ".apng": Format("APNG", ".apng", "ApngWriter", top_fps=90),
    ".webp": Format("WebP", ".webp", "WebpWriter", lossy=True, top_fps=90),
    ".mp4": Format("MP4", ".video_writer", "Mp4Writer", alpha=False, loops=False, lossy=True),
    ".webm": Format("WebM", ".video_writer", "WebmWriter", loops=False, lossy=True),
}


def read_stored(path: Path, shown_at: Size | None = None) -> StoredClip:
    """Reads an animation, a video, a still, or a folder or glob of stills.

    SVGs are drawn to fit `shown_at`.
    """
    from verletcli.media.folder import frames_among, read_stills

    try:
        if path.is_dir():
            return read_stills(path, frames_among(path.iterdir()), shown_at)
        if not path.exists():
            matched = set(map(Path, glob.glob(str(path), recursive=True)))
            return read_stills(path, frames_among(matched), shown_at)
        return _read_animation(path) or read_stills(path, [path], shown_at)
    except OSError as error:
        raise VerletError(f"cannot read {error.filename or path}: {error.strerror}") from None


def _read_animation(path: Path) -> StoredClip | None:
    from verletcli.media import apng, gif, webp
    from verletcli.media.video_containers import container_of

    if not path.is_file():
        raise VerletError(f"{path} is not an ordinary file; save it to one first")
    refuse_lfs_pointer(path)
    with path.open("rb") as file:
        start = file.read(_HEAD)
    if start.startswith(b"GIF8"):
        return gif.read_gif(path)
    if start.startswith(apng.SIGNATURE):
        return apng.read_apng(path)
    if start.startswith(b"RIFF") and start[8:12] == b"WEBP":
        return webp.read_webp(path)
    if start.startswith(_TIFF_SIGNATURES) or _is_avif(start):
        from verletcli.media.tiff_avif import read_frames

        return read_frames(path)
    if container := container_of(start):
        with _video_extra():
            from verletcli.media.video_reader import read_video
        return read_video(path, container)
    return None


def _is_avif(start: bytes) -> bool:
    """Whether a file is an AVIF, which differs from an MP4 only in the brands that it lists."""
    brands = start[8 : int.from_bytes(start[:4])] if start[4:8] == b"ftyp" else b""
    return b"avif" in brands or b"avis" in brands


@contextmanager
def _video_extra() -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise needs_extra("video", "PyAV", "av") from None
