"""Wild but allowed input for boards. Run this file for ten simulated minutes of each."""

import random

import numpy as np

import verletcli

# Large scenes are only slower, and have tests of their own.
_MOST_OF_ANYTHING = 24


def wild_options(board, seed):
    pick = random.Random(f"{board} {seed}")
    about = verletcli.info(board)
    ranged = {name: p for name, p in about["parameters"].items() if p["range"]}

    def value(name):
        low, high = ranged[name]["range"]
        if ranged[name]["type"] == "integer":
            return pick.choice([low, pick.randint(low, min(high, _MOST_OF_ANYTHING))])
        return pick.choice([low, high, pick.uniform(low, high)])

    def command():
        handle, name = pick.choice(list(about["handles"])), pick.choice(list(ranged))
        far = pick.choice([700, 700, 5000, 10**9])
        place = f"{pick.uniform(-far / 9, far):.2f} {pick.uniform(-far / 9, far):.2f}"
        return pick.choice([
            f"up\nmove @{handle}\ndown\nmove {place}", f"up\nmove @{handle}\ndown\nwait 0.05s",
            f"move {place}", f"move {place} over 0.1s", f"move @{handle}",
            f"move @{handle} over 0.1s",
            "wait 0.15s", "wait 0.15s", pick.choice(["click", "leave", "reset", "up"]),
            f"set {name} {value(name)}",
        ])  # fmt: skip

    script = "\n".join(["repeat forever", *(command() for _ in range(40)), "wait 0.1s", "end"])
    return {
        "set": {name: value(name) for name in ranged},
        "dt": pick.choice([0.033, 1 / 60, 1 / 240, pick.uniform(0.004, 0.033)]),
        "script": script,
        "seed": seed,
        "reduced_motion": pick.random() < 0.2,
    }


def stays_bounded(board, options, seconds):
    """Within five fields of the field. A state that is not finite raises an error of its own."""
    steps = verletcli.trace(board, duration=seconds, **options)
    return all(np.abs(step.points).max(initial=0) < 3200 for step in steps)


if __name__ == "__main__":
    for name in (board["name"] for board in verletcli.list_boards()):
        for kind, given in (("demo", {}), ("wild", wild_options(name, 100))):
            print(name, kind, flush=True)
            assert stays_bounded(name, given, seconds=600)
