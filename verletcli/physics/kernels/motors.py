"""Motors and limits, on any one coordinate of a joint: an angle, or a travel along an axis.

Each function returns the impulse to add along that coordinate. `before` is its value as the substep
starts, `after` is where it is heading, and `inv_mass` is how far a unit impulse moves it.
"""

from math import sqrt

from verletcli.physics.kernels.tables import HUGE, Joints

# A motor that seeks a goal plans to brake with this share of its strength, as it may have a load.
BRAKING = 0.25


def motor_impulse(
    joints: Joints, row: int, before: float, after: float, inv_mass: float, h: float
) -> float:
    move: float = joints.motor[row] * h
    goal = joints.goal[row]
    if goal < HUGE:
        stoppable = sqrt(2.0 * BRAKING * joints.strength[row] * inv_mass * abs(goal - before)) * h
        move = move if move != 0.0 else joints.usual_speed[row] * h
        most = min(abs(move), stoppable)
        move = min(max(goal - before, -most), most)
    old, most = joints.motor_impulse[row], joints.strength[row] * h * h
    joints.motor_impulse[row] = min(max(old + (before + move - after) / inv_mass, -most), most)
    return joints.motor_impulse[row] - old


def has_limits(joints: Joints, row: int) -> bool:
    return joints.lower[row] > -HUGE or joints.upper[row] < HUGE


def limit_impulse(
    joints: Joints, row: int, before: float, after: float, inv_mass: float, longest_move: float
) -> float:
    """One that is far outside its limits returns by no more than `longest_move`."""
    lower = min(joints.lower[row], before + longest_move)
    upper = max(joints.upper[row], before - longest_move)
    old = joints.limit_impulse[row]
    free = after - old * inv_mass
    joints.limit_impulse[row] = (min(max(free, lower), upper) - free) / inv_mass
    return joints.limit_impulse[row] - old
