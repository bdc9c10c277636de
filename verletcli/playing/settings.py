"""A board's settings, as a user would give them, and how a saved take's are brought back."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from verletcli.boards.registry import built_in_name
from verletcli.checks import values
from verletcli.drawing.colours import paints
from verletcli.errors import VerletError, notice
from verletcli.framework.board import parameters_of
from verletcli.framework.loading import Found
from verletcli.options.declaring import flag, is_given
from verletcli.options.source import check_options, overlay_names
from verletcli.playing.header import Header

# Options by name. "set" and "colour" are always there, and map names to values.
Settings = dict[str, Any]
_GROUPS = ("set", "colour")
_LONGEST_SHOWN = 60


def settings_from(given: Mapping[str, Any]) -> Settings:
    """With one spelling for each, so that one set of them can be laid over another."""
    settings = {name: value for name, value in given.items() if is_given(value)}
    settings.pop("script", None)
    for group in _GROUPS:
        pairs = settings.get(group, {}).items()
        settings[group] = {str(n).strip().lower().replace("-", "_"): value for n, value in pairs}
    if "background" in settings["colour"]:
        settings["background"] = settings["colour"].pop("background")
    if "reduced_motion" in settings["set"]:
        switch = settings["set"].pop("reduced_motion")
        settings["reduced_motion"] = values.truth(switch, "reduced_motion")
    if "show" in settings:
        settings["show"] = ",".join(overlay_names(settings["show"], "--show"))
    if isinstance(settings.get("dt"), float):
        # Written out in decimals, 1/60 would come back as a slightly different step.
        settings["dt"] = str(values.exact(settings["dt"], "--dt"))
    return settings


def drop_unknown(settings: Settings, found: Found) -> None:
    """Of the parameters and colours, keeps those that the board has."""
    known = {"set": {*parameters_of(found.board)}, "colour": {*paints(found.board.colours)}}
    for group, kind in zip(_GROUPS, ("parameter", "colour"), strict=True):
        for name in [name for name in settings[group] if name not in known[group]]:
            del settings[group][name]
            notice(f"{found.name} has no {kind} '{name}', so its setting was left out")


def restore(
    header: Header, file: Path | None, found: Found, typed: Settings
) -> tuple[Settings, list[str]]:
    """The take's settings under the `typed` ones, and a few words for each that came back."""
    if _short_name(header.board) != _short_name(found.file.name if found.file else found.name):
        notice(f"this take was saved for {header.board}")
    if header.is_cut_short:
        notice("this take's first line was cut short, so its last settings are lost")
    saved = settings_from(header.options)
    restored: Settings = {
        group: {name: value for name, value in saved[group].items() if name not in typed[group]}
        for group in _GROUPS
    }
    restored |= {name: value for name, value in saved.items() if name not in typed}
    drop_unknown(restored, found)
    _check_parameters(restored["set"], found, file.parent if file else Path())
    try:
        check_options(restored)
    except VerletError as problem:
        raise VerletError(f"{file or 'script'}: in its saved settings, {problem}") from None
    groups = {group: restored[group] | typed[group] for group in _GROUPS}
    return restored | typed | groups, _in_words(restored)


def _check_parameters(saved: dict[str, Any], found: Found, folder: Path) -> None:
    """The board or its files may have changed since. The rest of the take is still of use."""
    for name, value in list(saved.items()):
        try:
            checked = parameters_of(found.board)[name].check(value, name, folder)
        except VerletError as problem:
            del saved[name]
            notice(f"a saved setting was left out: {problem}")
        else:
            # A take is saved in the working folder, so its paths start from beside it.
            saved[name] = str(checked) if isinstance(checked, Path) else value


def _short_name(board: str) -> str:
    return built_in_name(board) or board.replace("\\", "/").rpartition("/")[2]


def _in_words(settings: Settings) -> list[str]:
    words = []
    for name, value in settings.items():
        if name == "set":
            words += [f"{key} {_briefly(item)}" for key, item in value.items()]
        elif name == "colour":
            words += [f"{key} colour {item}" for key, item in value.items()]
        elif isinstance(value, bool):
            words.append(flag(name, value).removeprefix("--").replace("-", " "))
        else:
            words.append(f"{name} {value}")
    return words


def _briefly(value: str) -> str:
    if re.fullmatch(values.DECIMAL, value):
        return value
    return f"“{value[:_LONGEST_SHOWN]}…”" if len(value) > _LONGEST_SHOWN else f"“{value}”"
