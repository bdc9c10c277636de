"""The pictures and the page that explain a failed check."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from verletcli.errors import VerletError
from verletcli.golden.record import Record
from verletcli.meter.heatmap import heatmap
from verletcli.pixels import Pixels, difference, png_bytes
from verletcli.staging import staged_folder
from verletcli.values import show
from verletcli.webpage import page

_STYLE = """
.row { display: grid; grid-template-columns: repeat(3, 1fr); gap: 12px; margin-top: 14px }
pre { white-space: pre-wrap; font: inherit; margin: 0 }"""


class Exhibit(NamedTuple):
    sample: int
    time: float
    # PNG files by role: "expected", "actual" and "difference".
    pictures: dict[str, bytes]


def exhibits(old: Record | None, new: Record, first: tuple[int, Pixels] | None) -> list[Exhibit]:
    """The stored samples that differ, and the `first` that does, whether stored or not."""
    found = []
    for sample, actual in sorted((new.pictures | dict([first] if first else [])).items()):
        expected = old.pictures.get(sample) if old else None
        pictures = (
            {"actual": actual} if expected is None else {"expected": expected, "actual": actual}
        )
        if expected is not None and expected.shape == actual.shape:
            change = difference(expected, actual).astype(np.uint32)
            # Lifted, so that a difference of one level is as easy to find as a large one.
            pictures["difference"] = heatmap(np.where(change, change + 128, change), expected)
        encoded = {role: png_bytes(pixels) for role, pixels in pictures.items()}
        found.append(Exhibit(sample, new.frames[sample][0], encoded))
    return [one for one in found if one.pictures.get("expected") != one.pictures["actual"]] or found


def write_artifacts(folder: Path, failures: Sequence[tuple[str, str, list[Exhibit]]]) -> Path:
    """Each failure is a case's name, its message and its exhibits. Returns the page."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise VerletError(f"cannot write {folder}: {error.strerror}") from None
    sections = []
    with staged_folder(folder, "*--sample-*.png") as scratch:
        for name, message, shown in failures:
            rows = []
            for sample, time, pictures in shown:
                figures = []
                for role, data in pictures.items():
                    file = f"{name}--sample-{sample:03d}-{role}.png"
                    (scratch / file).write_bytes(data)
                    url = quote(file)
                    figures.append(
                        f'<figure><a href="{url}"><img src="{url}" alt="{role}"></a>'
                        f"<figcaption>{role}, at {show(time)} s</figcaption></figure>"
                    )
                rows.append(f'<div class="row">{"".join(figures)}</div>')
            text = f'<h2 class="bad">{escape(name)}</h2><pre>{escape(message)}</pre>'
            sections.append(f"<section>{text}{''.join(rows)}</section>")
        html = page("Golden failures", "\n".join(sections), _STYLE)
        (scratch / "index.html").write_text(html, "utf-8", "replace")
    return folder / "index.html"
