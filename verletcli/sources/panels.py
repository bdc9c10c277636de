"""Several sources side by side, as one."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from fractions import Fraction
from pathlib import Path

from verletcli.drawing.tiles import lay_out, tile
from verletcli.options.source import Options
from verletcli.sources.base import Frames, Source


def columns_for(count: int) -> int:
    return count if count <= 3 else 2 if count == 4 else 3 if count <= 9 else 4


def check_panels(options: Options, count: int) -> None:
    """Refuses panels that would be too large together, before any is drawn."""
    size = options.crop[2:] if options.crop else options.size or options.field
    lay_out(size, count, columns_for(count))


class PanelSource(Source):
    kind = "a sweep"

    def __init__(self, panels: Mapping[str, Source]) -> None:
        first = next(iter(panels.values()))
        background = first.options.background if first.transparent else None
        super().__init__(
            first.name,
            Options({}).changed(
                theme=first.options.theme, dt=first.options.dt, background=background
            ),
        )
        self.script = first.script
        self._panels = panels

    def files(self) -> set[Path]:
        return {file for panel in self._panels.values() for file in panel.files()}

    def raw_frames(self, times: Sequence[Fraction], jobs: int | None) -> Frames:
        labels = list(self._panels)
        # Each panel would start workers of its own, so they share out what was asked for.
        share = max((jobs or 1) // len(labels), 1)
        with ExitStack() as stack:
            runs = [
                stack.enter_context(closing(p.frames(times, share))) for p in self._panels.values()
            ]
            for pictures in zip(*runs, strict=True):
                yield tile(pictures, labels, columns_for(len(labels)), self.options.theme)
