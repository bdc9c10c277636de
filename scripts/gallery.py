"""Regenerates every picture in the README and the docs."""

import os
from pathlib import Path

import verletcli

SMALL = {"size": "320x200", "fps": 20}

if __name__ == "__main__":
    os.chdir(Path(__file__).resolve().parents[1] / "docs" / "gallery")
    for board in (board["name"] for board in verletcli.list_boards()):
        verletcli.render(board, **SMALL | ({"fps": 12.5} if board == "curtain" else {}))
    verletcli.render("../../examples/bridge.py", **SMALL)
    verletcli.render(
        "flag", "logo.gif", set={"image": "../../examples/logo.png"}, duration=2, start=5, **SMALL
    )
    for board, name, choices, stat, duration in (
        ("rope", "passes", [3, 8], "stretch", 4),
        ("collide", "restitution", [0.5, 0.85], "energy", 3),
        ("flag", "wind", [0.6, 1.4], "tail_speed", 2),
    ):
        window = {"duration": duration, "start": 2 if board == "collide" else 0}
        verletcli.sweep(
            board, name, choices, out=f"{name}.gif", plot=(stat, f"{name}.png"), **window, **SMALL
        )
