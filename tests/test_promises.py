"""What a release lets users rely on. Add to tests/released; never change what is there."""

import inspect

import click
from helpers import ROOT

import verletcli
from verletcli import kit
from verletcli.api.measuring import MeasureOptions
from verletcli.cli.commands import cli
from verletcli.golden.cases import select_cases
from verletcli.golden.record import load_record

RELEASED = ROOT / "tests" / "released"


def surface():
    """A line for each name, argument, flag and board parameter that is public."""
    for module in (verletcli, kit):
        for name in module.__all__:
            yield f"{module.__name__}.{name}"
            if (
                callable(value := getattr(module, name))
                and "Error" not in name
                and "Warning" not in name
            ):
                arguments = inspect.signature(value).parameters
                yield from (f"{module.__name__}.{name}({argument})" for argument in arguments)
    yield from (f"option {name}" for name in MeasureOptions.__annotations__)
    commands = [("verletcli", cli)]
    for path, command in commands:
        if isinstance(command, click.Group):
            commands += [(f"{path} {name}", sub) for name, sub in command.commands.items()]
        for option in command.params:
            yield from (f"{path} {flag}" for flag in (*option.opts, *option.secondary_opts))
    for board in verletcli.list_boards():
        about = verletcli.info(board["name"])
        for part in ("parameters", "handles", "stats", "colours"):
            yield from (f"{board['name']} {part} {name}" for name in about[part])


def test_the_public_surface_is_the_one_written_down():
    assert sorted(surface()) == (RELEASED / "surface.txt").read_text().splitlines()


def test_a_format_1_golden_folder_opens_whole():
    (case,) = select_cases(RELEASED / "golden-1", ())
    record = load_record(case.baseline)
    assert (len(record.states), len(record.frames), list(record.pictures)) == (13, 3, [0, 1, 2])
    assert record.measurement["moving_gaps"] == 2
    (result,) = verletcli.check_goldens(dir=case.folder, artifacts="failures")
    # Its board and script still run, and mean what they meant. Drawing may improve.
    assert result.status == "passed" or result.cause in ("drawing", "physics")
