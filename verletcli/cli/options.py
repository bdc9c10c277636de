"""Makes click's parameters from the declarations in `verletcli.options`, and the few others.

Values are passed on as they were typed, or as None if they were not, for the library to check.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import click

from verletcli.cli import completion

if TYPE_CHECKING:
    from verletcli.options.declarations import Option

_COMPLETERS = {"set": completion.parameters, "colour": completion.colours}


class LazyCommand(click.Command):
    """A command whose parameters are made on first use, so that a run pays only for its own."""

    def __init__(
        self, name: str, parameters: Callable[[], Sequence[click.Parameter]], **settings: Any
    ) -> None:
        super().__init__(name, **settings)
        self._parameters = parameters
        # click has set it to an empty list, which would hide the property.
        del self.params

    @cached_property
    def params(self) -> list[click.Parameter]:  # type: ignore[override]
        return list(self._parameters())


def command(
    parameters: Callable[[], Sequence[click.Parameter]], name: str | None = None
) -> Callable[[Callable[..., object]], LazyCommand]:
    """Makes a function a command, which takes the parameters that `parameters` returns."""
    return click.command(name, cls=LazyCommand, parameters=parameters)


def source_flags(is_taken: "Callable[[Option], bool]" = lambda _: True) -> list[click.Option]:
    from verletcli.options.source import Options

    return _flags(Options.declared, is_taken)


def meter_flags(is_taken: "Callable[[Option], bool]" = lambda _: True) -> list[click.Option]:
    from verletcli.options.meter import MeterSettings

    return _flags(MeterSettings.declared, is_taken)


def render_flags() -> list[click.Option]:
    from verletcli.options.render import RenderRequest

    return _flags(RenderRequest.declared)


def audit_flags() -> list[click.Option]:
    from verletcli.options.audit import AuditScope

    return _flags(AuditScope.declared)


def is_for_boards(option: "Option") -> bool:
    from verletcli.options.declarations import BOARD

    return BOARD in option.sources


def only(flags: Sequence[click.Option], *names: str) -> list[click.Option]:
    return [flag for flag in flags if flag.name in names]


def source(name: str, **more: Any) -> click.Argument:
    """An argument that completes to a board's name or to a file."""
    return click.Argument([name], shell_complete=completion.sources, **more)


def value(*names: str, metavar: str | None, help: str, **more: Any) -> click.Option:
    return click.Option(names, metavar=metavar, help=help, **more)


def path(*names: str, metavar: str | None, help: str, **more: Any) -> click.Option:
    return value(*names, metavar=metavar, help=help, type=click.Path(readable=False), **more)


def switch(*names: str, help: str, **more: Any) -> click.Option:
    return click.Option(names, is_flag=True, help=help, **more)


def out(help: str) -> click.Option:
    return path("--out", "-o", metavar="PATH", help=help, multiple=True)


def jobs() -> click.Option:
    return value("--jobs", metavar="N", help="Processes to use. [default: automatic]")


def as_json(help: str = "Print JSON, an object a line.") -> click.Option:
    return switch("--json", "as_json", help=help)


def as_csv(help: str = "Print CSV.") -> click.Option:
    return switch("--csv", "as_csv", help=help)


def junit() -> click.Option:
    return path("--junit", metavar="PATH", help="Write the results as JUnit XML, for CI to show.")


def split_pair(text: str, metavar: str) -> tuple[str, str]:
    """The two sides of NAME=VALUE."""
    name, equals, rest = text.partition("=")
    if not equals or not name:
        raise click.BadParameter(f"{text!r} is not {metavar}.")
    return name, rest


def _flags(
    declared: "Mapping[str, Option]", is_taken: "Callable[[Option], bool]" = lambda _: True
) -> list[click.Option]:
    return [_flag(name, option) for name, option in declared.items() if is_taken(option)]


def _flag(name: str, option: "Option") -> click.Option:
    from verletcli.options.declarations import flag

    help, metavar, kind, alias = option.flag
    spelling = f"{flag(name)}/{flag(name, False)}" if kind == "on/off" else flag(name)
    names = [spelling, *([alias] if alias else []), name]
    if kind in ("switch", "on/off"):
        return switch(*names, help=help, default=None)
    if kind == "path":
        return path(*names, metavar=metavar, help=help)

    def gathered(context: click.Context, parameter: click.Parameter, texts: list[str]) -> object:
        if kind == "pairs":
            return dict(split_pair(text, str(metavar)) for text in texts)
        return (",".join(texts) if kind == "joined" else list(texts)) or None

    repeats = {} if kind == "value" else {"multiple": True, "callback": gathered}
    completer = _COMPLETERS.get(name)
    return value(*names, metavar=metavar, help=help, shell_complete=completer, **repeats)
