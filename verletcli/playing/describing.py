"""What the page shows of a session, as JSON."""

import json
import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from verletcli.boards.registry import BOARDS, built_in_name
from verletcli.drawing.colours import paints, to_hex
from verletcli.framework.board import parameters_of, scenes_of, summary_of
from verletcli.playing.session import Session


def described(session: Session) -> dict[str, Any]:
    found, run, take = session.found, session.run, session.take
    own = [] if built_in_name(session.own_board) else [session.own_board]
    about: dict[str, Any] = {
        "boards": [*own, *BOARDS],
        "board": built_in_name(session.board) or session.board,
        "mode": session.mode,
        "take": take and {"isSaved": bool(take.file), "restored": take.restored},
        "warnings": list(session.notices.kept),
    }
    if found and run:
        board, options, waiting = run.board, run.options, session.waiting_settings()
        about["controls"] = {
            "summary": summary_of(found.board),
            "field": options.field,
            "parameters": [
                {"name": name, "kind": one.kind, "range": one.range, "meaning": one.meaning}
                | {"default": run.defaults[name], "choices": one.choices}
                for name, one in parameters_of(found.board).items()
            ],
            "colours": {name: paint.meaning for name, paint in paints(board.colours).items()},
        }
        about["live"] = {
            "settings": run.settings() | waiting,
            "colours": {name: to_hex(colour) for name, colour in board.colour.items()},
            "theme": options.theme,
            "guides": options.guides,
            "show": options.show,
            "hasScene": bool(scenes_of(board)),
            "reducedMotion": waiting.get("reduced_motion", board.reduced_motion),
            "isTouched": session.is_touched,
            "isPressed": board.pointer.pressed,
            "followsHover": not board.reach,
            "step": run.steps,
            "time": float(run.steps * options.dt),
            "stats": run.stats(),
        }
    return about | {"error": session.error and str(session.error)}


def as_json(about: Mapping[str, Any]) -> str:
    return json.dumps(_plain(about), allow_nan=False)


def _plain(value: object) -> object:
    """A board may put anything in its parameters, and browsers refuse JSON with a NaN in it."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Integral):
        return int(value)
    return float(value) if isinstance(value, Real) and math.isfinite(value) else str(value)
