"""Shell completion never runs a user's board file, since pressing Tab must be safe.

It completes commands, options, boards and golden cases, and the parameters and colours of the
built-in boards. Add the line for your shell:

```bash
eval "$(_VERLETCLI_COMPLETE=bash_source verletcli)"    # in ~/.bashrc
eval "$(_VERLETCLI_COMPLETE=zsh_source verletcli)"     # in ~/.zshrc
_VERLETCLI_COMPLETE=fish_source verletcli | source     # in config.fish
```

Reference: Shell completion
"""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

import verletcli

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


def sources(context: click.Context, option: click.Parameter, typed: str) -> "list[CompletionItem]":
    from click.shell_completion import CompletionItem

    boards = [board for board in verletcli.list_boards() if board["name"].startswith(typed)]
    # Shells cannot mix words with file names, so files are offered once no board fits.
    return [CompletionItem(board["name"], help=board["summary"]) for board in boards] or [
        CompletionItem(typed, type="file")
    ]


def parameters(context: click.Context, option: click.Parameter, typed: str) -> list[str]:
    if "=" in typed:
        name = typed.partition("=")[0]
        choices = _info(context).get("parameters", {}).get(name, {}).get("choices") or ()
        return [pair for choice in choices if (pair := f"{name}={choice}").startswith(typed)]
    names = [
        *_info(context).get("parameters", ()),
        *(("dt", "seed") if option.name == "vary" else ()),
    ]
    return [f"{name}=" for name in names if name.startswith(typed)]


def colours(context: click.Context, option: click.Parameter, typed: str) -> list[str]:
    return [f"{name}=" for name in _info(context).get("colours", ()) if name.startswith(typed)]


def cases(context: click.Context, option: click.Parameter, typed: str) -> list[str]:
    with suppress(verletcli.VerletError):
        names = verletcli.golden_cases(dir=context.params.get("dir") or "golden")
        return [name for name in names if name.startswith(typed)]
    return []


def _info(context: click.Context) -> dict[str, Any]:
    # With an option half typed, click leaves the arguments unparsed in `args`.
    given = context.params
    words = [given.get("source"), given.get("board"), *(given.get("sources") or ()), *context.args]
    for board in verletcli.list_boards():
        if any(name in words for name in (board["name"], *board["aliases"])):
            return verletcli.info(board["name"])
    return {}
