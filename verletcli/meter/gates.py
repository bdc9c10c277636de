"""Limits on how much a source may move, and whether it kept to them."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from verletcli.checks.values import show
from verletcli.meter.measurement import Gate, Measurement, moment
from verletcli.meter.stillness import Movement
from verletcli.options.declaring import flag


def judged(
    found: Measurement, limits: Mapping[str, Fraction], movement: Movement | None
) -> Iterator[Gate]:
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
