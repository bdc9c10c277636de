"""Motors and limits, on any one coordinate of a joint: an angle, or a travel along an axis.

An impulse is what to add along that coordinate. `before` is its value as the substep
starts, `after` is where it is heading, and `inv_mass` is how far a unit impulse moves it.
"""

from math import sqrt

from verletcli.physics.kernels.tables import HUGE, Joints

# A motor that seeks a goal plans to brake with this share of its strength, as it may have a load.
BRAKING = 0.25
# In radians or pixels. A motor that is farther than this from its aim has been moved by the board.
MOST_LAG = 0.05


def prepare_motor(joints: Joints, row: int, h: float) -> None:
    """One that was too weak, or was held by a limit, gives up the ground that it lost."""
    most = 0.999 * joints.strength[row] * h * h
    if abs(joints.motor_impulse[row]) >= most or joints.limit_impulse[row] != 0.0:
        joints.aim[row] = HUGE
    joints.is_aimed[row] = 0
    joints.motor_impulse[row] = joints.limit_impulse[row] = 0.0


def motor_impulse(
    joints: Joints, row: int, before: float, after: float, inv_mass: float, h: float
) -> float:
    if not joints.is_aimed[row]:
        joints.aim[row], joints.is_aimed[row] = _next_aim(joints, row, before, inv_mass, h), 1
    old, most = joints.motor_impulse[row], joints.strength[row] * h * h
    joints.motor_impulse[row] = min(max(old + (joints.aim[row] - after) / inv_mass, -most), most)
    return joints.motor_impulse[row] - old


def _next_aim(joints: Joints, row: int, before: float, inv_mass: float, h: float) -> float:
    speed, goal = joints.motor[row], joints.goal[row]
    if goal == HUGE:
        # It counts from its last aim, so that what the passes leave undone never adds up.
        is_on_course: bool = -MOST_LAG < joints.aim[row] - before < MOST_LAG
        return (joints.aim[row] if is_on_course else before) + speed * h
    speed = joints.usual_speed[row] if speed == 0.0 else max(speed, -speed)
    way = max(goal - before, before - goal)
    most = min(speed, sqrt(2.0 * BRAKING * joints.strength[row] * inv_mass * way)) * h
    return min(max(goal, before - most), before + most)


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
