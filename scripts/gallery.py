"""Regenerates every picture in the README and the docs."""

import os
from pathlib import Path

import verletcli
from verletcli.boards.registry import source_file

SMALL = {"size": "256x160", "fps": 16}

if __name__ == "__main__":
    os.chdir(Path(__file__).resolve().parents[1] / "docs" / "gallery")
    for board in (board["name"] for board in verletcli.list_boards()):
        verletcli.render(board, **SMALL | ({"fps": 12.5} if board == "curtain" else {}))
    for starter in ("wrecker", "hammock", "galton", "pendulum", "car"):
        verletcli.render(source_file(starter), f"{starter}.gif", **SMALL)
    verletcli.render("../../examples/bridge.py", **SMALL)
    verletcli.render(
        "flag", "logo.gif", set={"image": "../../examples/logo.png"}, duration=2, start=5, **SMALL
    )
    for board, name, choices, stat, run in (
        ("rope", "passes", [3, 8], "stretch", {"duration": 2.8}),
        ("collide", "restitution", [0.5, 0.85], "energy", {"duration": 3, "demo": False}),
        ("flag", "wind", [0.6, 1.4], "tail_speed", {"duration": 2}),
    ):
        verletcli.sweep(
            board,
            name,
            choices,
            out=f"{name}.gif",
            plot=(stat, f"{name}.png"),
            **run,
            **SMALL,
        )
