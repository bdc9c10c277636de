"""A block of liquid on default settings, which collapses along a tank."""

import math
import time

from verletcli.kit import Fluid, Scene, block

DT, SPACING = 1 / 60, 6


def dam_break(particles, steps=30):
    """Returns the mean CPU milliseconds and substeps of a step, in its first half second.

    The block is twice as wide as it is tall, and the tank is three times as long as the block.
    """
    rows = round(math.sqrt(particles / 2))
    width, height = round(particles / rows) * SPACING, rows * SPACING
    scene = Scene(walls=(0, -height, 3 * width, height))
    scene.add(Fluid(block((0, 0), (width, height))))
    # The first step lays out the tables.
    scene.step(DT)
    substeps, started = 0, time.process_time()
    for _ in range(steps):
        scene.step(DT)
        substeps += scene._stepper._substeps
    return (time.process_time() - started) * 1000 / steps, substeps / steps
