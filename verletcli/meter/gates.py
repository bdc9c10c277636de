"""Limits on how much a source may move, and whether it kept to them."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from verletcli.errors import VerletError
from verletcli.meter.measurement import Gate, Measurement, moment
from verletcli.meter.stillness import Movement
from verletcli.sources.options import flag
from verletcli.values import show

# Each gate's limit, by the name of its option.
Limits = Mapping[str, Fraction | int]
GATES = ("min_area", "max_area", "min_moving", "max_moving")


def check_possible(limits: Limits) -> None:
    for figure in ("area", "moving"):
        least = limits.get(f"min_{figure}", 0)
        if least > limits.get(f"max_{figure}", least):
            raise VerletError(f"no figure can pass --min-{figure} and --max-{figure} as given")


def asks_for_stillness(limits: Limits) -> bool:
    return 0 in (limits.get("max_area"), limits.get("max_moving"))


def judged(found: Measurement, limits: Limits, movement: Movement | None) -> Iterator[Gate]:
    """`movement` is the first that was seen in any frame, if stillness was asked for."""
    for name, limit in limits.items():
        gate, is_least = f"{flag(name)} {show(limit)}", name.startswith("min")
        if not limit and not is_least:
            moves = _first_movement(found, movement)
            message = (
                f"{gate} means that nothing moves, but {moves}"
                if moves
                else f"nothing moves, as {gate} asks"
            )
            yield Gate(name, 0, not moves, message)
            continue
        label, figure = (
            ("area", found.area_pct) if "area" in name else ("moving gaps", found.moving_gaps)
        )
        passed = figure >= float(limit) if is_least else figure <= float(limit)
        relation = "meets" if passed else "is below" if is_least else "is above"
        yield Gate(name, float(limit), passed, f"{label} {figure:g} {relation} {gate}")


def _first_movement(found: Measurement, movement: Movement | None) -> str | None:
    if movement:
        time, percent, box = movement
        when = moment(float(time), found.unit)
        return f"at {when}, {percent:.3g}% of pixels differ from the first frame, within {box}"
    # Two samples may lie either side of the first frame, and differ only from each other.
    return found.whereabouts() if found.moving_gaps else None
