"""The `verletcli` command itself: its subcommands, `--version`, and a pipe that closes early."""

import errno
import os
import sys

import click

import verletcli
from verletcli.cli import audit, boards, golden, measure, play, render, sweep

_BROKEN_PIPE = 141


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> object:
        try:
            return super().invoke(context)
        except OSError as error:
            if not _is_closed_pipe(error):
                raise
            # A reader such as `head` has had enough. click would exit with 1, a failed check.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return _BROKEN_PIPE


def _is_closed_pipe(error: OSError) -> bool:
    # Windows reports one as an invalid argument, with no file name.
    is_invalid = error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (is_invalid and sys.platform == "win32")


def _print_version(context: click.Context, option: click.Parameter, is_asked: bool) -> None:
    if is_asked and not context.resilient_parsing:
        how = "compiled" if verletcli.physics_is_compiled() else "interpreted"
        click.echo(f"verletcli {verletcli.__version__} ({how} physics)")
        context.exit()


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--version", is_flag=True, is_eager=True, expose_value=False, callback=_print_version,
    help="Show the version, and whether the physics is compiled.",
)  # fmt: skip
def cli() -> None:
    """Render, measure and guard Verlet physics animations.

    A SOURCE is a board's name, a .py board file (which is run as Python), an animation or video, a
    folder or quoted glob of frames, an .html or .svg page, or a URL. Write ./rope for a folder that
    has a board's name. Try: verletcli render rope

    A time is in seconds, and may be written 0.5, 0.5s, 500ms or 1/2. An option that the source
    cannot use is an error.

    Results go to stdout, and errors, warnings and progress to stderr. The exit code is 0 for
    success, 1 for a failed golden case, audit or gate, 2 for wrong input or a run that could not
    finish, 130 after an interrupt, and 141 if the reader closed the pipe.
    """


for command in (
    *(boards.list_boards, boards.info, boards.trace, boards.new),
    *(play.play, render.render, measure.measure, audit.audit, sweep.sweep, golden.golden),
):
    cli.add_command(command)
