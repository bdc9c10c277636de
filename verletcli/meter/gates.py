"""Limits on how much a source may move, and whether it kept to them."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from verletcli.checks.values import show
from verletcli.meter.measurement import Gate, Measurement, moment
from verletcli.meter.stillness import Movement
from verletcli.options.declaring import flag


def judged(
    sampled: Measurement,
    watched: Measurement,
    limits: Mapping[str, Fraction],
    movement: Movement | None,
) -> Iterator[Gate]:
    """A lower limit is judged on the samples, and an upper one on every frame, as `watched` is."""
    for name, limit in limits.items():
        gate, is_least = f"{flag(name)} {show(limit)}", name.startswith("min")
        if not limit and not is_least:
            yield Gate(name, 0, not watched.moving_gaps, _about_stillness(gate, watched, movement))
            continue
        label, key = ("area", "area_pct") if "area" in name else ("moving gaps", "moving_gaps")
        printed, figure = getattr(sampled, key), getattr(sampled if is_least else watched, key)
        passed = figure >= float(limit) if is_least else figure <= float(limit)
        relation = "meets" if passed else "is below" if is_least else "is above"
        message = f"{label} {figure:g} {relation} {gate}"
        if figure != printed:
            message += f", counting every frame; the samples alone show {printed:g}"
        yield Gate(name, float(limit), passed, message)


def _about_stillness(gate: str, watched: Measurement, movement: Movement | None) -> str:
    if not watched.moving_gaps:
        return f"nothing moves, as {gate} asks"
    # Two frames may lie either side of the first, and differ only from each other.
    moves = f"there is {watched.whereabouts()}"
    if movement:
        time, percent, box = movement
        when = moment(float(time), watched.unit)
        moves = f"at {when}, {percent:.3g}% of pixels differ from the first frame, within {box}"
    return f"{gate} means that nothing moves, but {moves}"
