"""Whether two bodies collide, and with what friction and restitution."""

from math import sqrt

from verletcli.physics.kernels.tables import UNSET, Bodies, Ints, State

USUAL_FRICTION = 0.4
USUAL_RESTITUTION = 0.2


def may_collide(bodies: Bodies, excluded: Ints, a: int, b: int) -> bool:
    if bodies.is_sensor[a] or bodies.is_sensor[b] or (bodies.fixed[a] and bodies.fixed[b]):
        return False
    return may_meet(bodies, excluded, a, b)


def may_meet(bodies: Bodies, excluded: Ints, a: int, b: int) -> bool:
    if a == b or (bodies.group[a] and bodies.group[a] == bodies.group[b]):
        return False
    for row in range(bodies.first_excluded[a], bodies.first_excluded[a + 1]):
        if excluded[row] == b:
            return False
    return True


def pair_friction(bodies: Bodies, a: int, b: int) -> float:
    first, second = bodies.friction[a], bodies.friction[b]
    if first != UNSET and second != UNSET:
        return sqrt(first * second)
    return USUAL_FRICTION if first == second else max(first, second)


def pair_restitution(bodies: Bodies, a: int, b: int) -> float:
    restitution = max(bodies.restitution[a], bodies.restitution[b])
    return USUAL_RESTITUTION if restitution == UNSET else restitution


def pair_belt(state: State, a: int, b: int) -> float:
    """Their surfaces face each other, so two clockwise belts add up."""
    return 0.0 if state.follows_hand else state.bodies.belt[a] + state.bodies.belt[b]
