"""A case's record: taking one, storing it, and reading it back whole."""

import json
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from verletcli.digest import digest
from verletcli.errors import VerletError
from verletcli.golden.cases import Case
from verletcli.meter.sampling import measure_source
from verletcli.meter.settings import sample_times, split_settings
from verletcli.pixels import Pixels, png_bytes
from verletcli.sources.board import BoardSource
from verletcli.sources.opening import open_source
from verletcli.sources.options import check_options
from verletcli.staging import staged_folder
from verletcli.stills import read_still
from verletcli.textfiles import composed, read_text
from verletcli.version import VERSION

FORMAT = 1
RECORD_FILE = "record.json"
_PICTURES = 4
# These say how a run may go about its work, or are covered by the source's own inputs.
_NOT_INPUTS = {"set", "script", "root", "browser", "timeout", "allow_network", "allow_errors"}
_EVIDENCE = ("inputs", "states", "frames", "pictures", "measurement")


class Record(NamedTuple):
    version: str
    tools: dict[str, str]
    inputs: dict[str, Any]
    # A hash for each step, from 0. Only boards have them.
    states: list[str]
    # The time and the pixel hash of each sample.
    frames: list[tuple[float, str]]
    # The few samples that are stored, by number.
    pictures: dict[int, Pixels]
    measurement: dict[str, Any]


def take_record(
    case: Case, jobs: int | None, baseline: Record | None
) -> tuple[Record, Pixels | None]:
    """Also returns the first sample that differs from `baseline`, which may not be a stored one."""
    settings, rest = split_settings(case.options)
    options = check_options(rest, case.folder)
    source = open_source(case.source, options)
    given = {name: getattr(options, name) for name in options.given - _NOT_INPUTS}
    given |= {name: getattr(settings, name) for name in settings.given}
    is_board = isinstance(source, BoardSource)
    given |= {"source": composed(source.name) if is_board else source.kind, **source.inputs()}

    states: list[str] = []
    if isinstance(source, BoardSource):
        source.watch = lambda run: states.append(run.state_hash())
    times = sample_times(source, settings)
    kept = {(len(times) - 1) * n // (_PICTURES - 1) for n in range(_PICTURES)}
    frames: list[tuple[float, str]] = []
    pictures: dict[int, Pixels] = {}
    first_changed: list[Pixels] = []

    def observe(time: Fraction, pixels: Pixels) -> None:
        sample = len(frames)
        frames.append((float(time), pixel_hash(pixels)))
        if sample in kept:
            pictures[sample] = pixels
        if baseline and not first_changed and baseline.frames[sample : sample + 1] != frames[-1:]:
            first_changed.append(pixels)

    found = measure_source(source, times, settings, jobs, observe).result().to_dict()
    figures = {name: value for name, value in found.items() if name not in ("source", "per_gap")}
    inputs = json.loads(json.dumps(given, default=str, sort_keys=True))
    record = Record(VERSION, source.tools(), inputs, states, frames, pictures, figures)
    return record, next(iter(first_changed), None)


def pixel_hash(pixels: Pixels) -> str:
    return digest(f"{pixels.shape[1]}x{pixels.shape[0]}".encode(), pixels.data)


def store_record(record: Record, folder: Path) -> None:
    content = {"format": FORMAT, **record._asdict(), "pictures": list(record.pictures)}
    content["checksum"] = _checksum(content)
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
    with staged_folder(folder, "sample-*.png") as scratch:
        for sample, pixels in record.pictures.items():
            (scratch / _picture_name(sample)).write_bytes(png_bytes(pixels))
        (scratch / RECORD_FILE).write_bytes(("{\n" + ",\n".join(lines) + "\n}\n").encode())


def load_record(folder: Path) -> Record:
    file = folder / RECORD_FILE
    if not file.exists():
        raise VerletError(f"{file} is missing")
    try:
        content = json.loads(read_text(file))
        if content["format"] != FORMAT:
            raise VerletError(
                f"{file} has format {content['format']}, which needs a newer verletcli"
            )
        # Without this, a bad merge would be reported as a change in the physics.
        if content["checksum"] != _checksum(content):
            raise VerletError(f"{file} is damaged: it has been changed since it was written")
        frames = [(time, hashed) for time, hashed in content["frames"]]
        pictures = {
            sample: read_still(folder / _picture_name(sample)) for sample in content["pictures"]
        }
        for sample, pixels in pictures.items():
            if pixel_hash(pixels) != frames[sample][1]:
                raise VerletError(
                    f"{folder / _picture_name(sample)} is damaged: it is not as recorded"
                )
        record = Record(**{name: content[name] for name in Record._fields})
        return record._replace(tools=dict(record.tools), frames=frames, pictures=pictures)
    except (ValueError, LookupError, TypeError, RecursionError):
        raise VerletError(f"{file} is damaged: it is not a whole record") from None


def _checksum(content: dict[str, Any]) -> str:
    return digest(json.dumps([content[key] for key in _EVIDENCE], sort_keys=True).encode())


def _picture_name(sample: int) -> str:
    return f"sample-{sample:03d}.png"
