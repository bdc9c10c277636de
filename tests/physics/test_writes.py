"""A write to a body, a joint or a scene works, or raises."""

import copy
import inspect
import math

import numpy as np
import pytest
from helpers import simulation

from verletcli import VerletWarning, kit
from verletcli.kit import Fluid, Scene, Solid, Water, block, chain, hang

pytestmark = pytest.mark.filterwarnings("error")


def run(scene, seconds):
    for _ in range(round(seconds * 60)):
        scene.step(1 / 60)


def one_of_each():
    scene = Scene()
    ball, box = scene.add(Solid(0, 0, radius=9)), scene.add(Solid(50, 0, size=(8, 6)))
    ring = scene.add(Solid(100, 0, radius=12, thickness=3))
    fluid, mesh = scene.add(Fluid([(200, 0)])), scene.add(chain((0, 90), (40, 90), 5))
    bobs = [scene.add(Solid(x, -90, radius=5)) for x in range(0, 240, 30)]
    return {
        "scene": scene,
        "ball": ball,
        "box": box,
        "ring": ring,
        "mesh": mesh,
        "links": mesh.links[0],
        "fluid": fluid,
        "tap": fluid.pour((300, 0), (0, 200)),
        "drain": fluid.drain((400, 0), (420, 20)),
        "water": scene.add(Water(500)),
        "rod": scene.rod(ball, (0, -30)),
        "hinge": scene.hinge(box, (45, 0)),
        "rope": scene.rope(bobs[0], (0, -120)),
        "spring": scene.spring(bobs[1], (30, -120), stiffness=900),
        "slider": scene.slider(bobs[2], (60, -90)),
        "wheel": scene.wheel(bobs[3], (90, -90)),
        "weld": scene.weld(bobs[4], (120, -90)),
        "pulley": scene.pulley(bobs[5], bobs[6], over=((150, -190), (180, -190))),
        "gear": scene.gear(bobs[7], ring),
    }


def public_names(part):
    """Its attributes, and the arguments of whatever makes it or any other kind of joint."""
    if isinstance(part, kit.Joint):
        kinds = [name for name, each in one_of_each().items() if isinstance(each, kit.Joint)]
        makers = [getattr(Scene, kind) for kind in kinds]
    else:
        makers = [type(part).__init__]
    names = {*dir(part), *(name for each in makers for name in inspect.signature(each).parameters)}
    return sorted(name for name in names - {"self", "fabric"} if not name.startswith("_"))


def stepped(parts):
    run(parts["scene"], 0.05)
    return [array.tolist() for array in parts["scene"].state()]


# A valid value for each name that can be set on something. None of them is a default.
VALUES = {
    **dict.fromkeys(["x", "y", "vx", "vy", "angle", "spin", "mass", "inertia", "density"], 3),
    **dict.fromkeys(["radius", "group", "belt", "thickness", "tear", "passes", "pinch"], 3),
    **dict.fromkeys(["length", "motor", "strength", "seek", "ratio", "breaks"], 3),
    **dict.fromkeys(["width", "level", "waves", "gravity", "attraction", "impact_spin"], 3),
    **dict.fromkeys(["friction", "restitution", "give", "viscosity", "tension", "drag"], 0.25),
    **dict.fromkeys(["fixed", "sensor", "fixed_rotation", "self_collision", "essential"], True),
    **dict.fromkeys(["size", "push", "wind", "at", "velocity", "limits", "top_left"], (2, 3)),
    **dict.fromkeys(["points", "velocities"], (2, 3)),
    **dict.fromkeys(["colour", "foam", "name"], "red"),
    "open": False,
    "pins_pass_on": False,
    "damping": 0.25,
    "stiffness": 0.25,
    "pressure": 2,
    "substep_rate": 300,
    "walls": (-999, -999, 999, 999),
    "bottom_right": (999, 999),
}
SOLID = (
    "x y angle vx vy spin density mass inertia fixed restitution friction colour group name push "
    "sensor belt fixed_rotation"
)
POINTS = "points velocities push friction restitution colour group"
MOTOR = "colour breaks motor strength limits"
SETTABLE = {
    "scene": "gravity damping walls wind essential substep_rate attraction impact_spin",
    "ball": f"{SOLID} radius",
    "box": f"{SOLID} size",
    "ring": SOLID,
    "mesh": f"{POINTS} thickness tear pressure passes give damping self_collision pinch "
    "pins_pass_on",
    "links": "stiffness",
    "fluid": f"{POINTS} density viscosity tension stiffness",
    "tap": "at velocity width open",
    "drain": "top_left bottom_right open",
    "water": "level colour foam waves strength drag",
    "rod": "colour breaks length",
    "rope": "colour breaks length",
    "pulley": "colour breaks length",
    "spring": "colour breaks length stiffness damping",
    "hinge": f"{MOTOR} seek",
    "slider": f"{MOTOR} seek",
    "wheel": f"{MOTOR} stiffness damping",
    "weld": "colour breaks",
    "gear": "colour breaks ratio",
}


@pytest.mark.parametrize("owner", one_of_each())
def test_every_public_name_takes_a_valid_value_or_cannot_be_set(owner):
    names, settable = public_names(one_of_each()[owner]), SETTABLE[owner].split()
    assert set(settable) <= set(names)
    for name in names:
        part, value = one_of_each()[owner], VALUES.get(name, 3)
        if name in settable:
            setattr(part, name, value)
            read = getattr(part, name)
            assert read == value if isinstance(value, str) else np.allclose(read, value), name
        else:
            with pytest.raises(AttributeError, match=f"cannot set `{name}`"):
                setattr(part, name, value)


@pytest.mark.parametrize("owner", one_of_each())
def test_a_wrong_value_raises_at_once_and_changes_nothing(owner):
    parts, untouched = one_of_each(), one_of_each()
    for name in public_names(part := parts[owner]):
        before = repr(getattr(part, name, None))
        text = () if name in ("colour", "foam", "name") else ("wide",)
        for wrong in (*text, math.nan, object(), {}, [(1, 2), 3], (1, 2, 3)):
            with pytest.raises((ValueError, AttributeError), match=f"{name}|place|limit|wall"):
                setattr(part, name, wrong)
        assert repr(getattr(part, name, None)) == before
    assert stepped(parts) == stepped(untouched)


def test_a_link_that_the_board_cuts_lets_go():
    scene = Scene()
    line = scene.add(chain((0, 0), (0, 40), 3))
    line.pin(0)
    run(scene, 1)
    line.links[0].intact[1] = False
    run(scene, 0.5)
    assert line.points[1, 1] == pytest.approx(20, abs=0.5)
    assert (line.torn, line.points[2, 1] > 100) == (1, True)


@pytest.mark.parametrize(
    ("name", "first", "then", "height"),
    [("radius", 20, 31, 62), ("radius", 25, 7, 14), ("size", (30, 20), (70, 44), 44)],
)
def test_a_resized_solid_wakes_and_lifts_or_drops_what_sleeps_on_it(name, first, then, height):
    scene = Scene(walls=(-200, -300, 200, 0))
    solid = scene.add(Solid(0, -26, density=3, **{name: first}))
    lid = scene.add(Solid(0, -60, size=(20, 10)))
    run(scene, 3)
    assert getattr(solid, name) == first
    setattr(solid, name, then)
    run(scene, 1.5)
    fresh = Solid(0, 0, density=3, **{name: then})
    assert (getattr(solid, name), solid.mass, solid.inertia) == (then, fresh.mass, fresh.inertia)
    assert (solid.y, lid.y) == pytest.approx((-height / 2, -height - 5), abs=0.5)


def test_a_mass_that_was_set_outlasts_a_resize_but_not_a_new_density():
    box = Solid(0, 0, size=(10, 10))
    box.mass, box.inertia = 7, math.inf
    box.size = (20, 10)
    assert (box.mass, box.inertia) == (7, math.inf)
    box.density = 2
    assert (box.mass, box.inertia) == (400, math.inf)


def test_a_new_density_changes_how_deep_a_solid_floats():
    scene = Scene()
    water, raft = scene.add(Water(0, waves=0)), scene.add(Solid(300, 0, size=(90, 20), density=0.3))
    run(scene, 1)
    raft.density = 0.7
    run(scene, 6)
    assert water.submerged(raft) == pytest.approx(0.7, abs=0.03)


def test_a_new_density_changes_a_fluids_energy_in_proportion():
    scene = Scene()
    fluid = scene.add(Fluid(block((0, -60), (30, -30)), density=0.5))
    run(scene, 0.1)
    before = scene.energy()
    fluid.density *= 4
    assert scene.energy() == pytest.approx(4 * before)


def test_new_limits_wake_a_hinge_and_count_from_how_it_was_made():
    scene = Scene(damping=0.9)
    arm = scene.add(Solid(40, 0, size=(80, 6), angle=0.3))
    hinge = scene.hinge(arm, (0, 0), limits=(-0.1, 0.1))
    run(scene, 2)
    assert hinge.limits == (-0.1, 0.1)
    hinge.limits = (-0.1, 0.6)
    run(scene, 2)
    assert arm.angle == pytest.approx(0.9, abs=0.01)
    hinge.limits = None
    run(scene, 2)
    assert arm.angle > 1.5


def test_a_motor_that_is_set_later_turns_with_the_strength_that_was_given():
    scene = Scene(gravity=0, damping=1)
    wheels = [scene.add(Solid(x, 0, radius=10)) for x in (0, 50, 100)]
    usual, off = scene.hinge(wheels[0], (0, 0)), scene.hinge(wheels[2], (100, 0))
    weak = scene.hinge(wheels[1], (50, 0), strength=2 * wheels[1].inertia)
    off.strength = 0
    run(scene, 1)
    usual.motor = weak.motor = off.motor = 5
    run(scene, 1)
    assert [wheel.spin for wheel in wheels] == pytest.approx([5, 2, 0], abs=0.01)
    weak.motor = None
    run(scene, 1)
    assert wheels[1].spin == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize(("motor", "spin"), [(None, 3), (0, 0), (5, 5)])
def test_a_motor_that_is_given_its_own_value_does_not_change(motor, spin):
    scene = Scene(gravity=0, damping=1)
    wheel = scene.add(Solid(0, 0, radius=10))
    hinge, wheel.spin = scene.hinge(wheel, (0, 0), motor=motor), 3
    assert hinge.motor == motor
    hinge.motor = hinge.motor
    run(scene, 0.2)
    assert wheel.spin == pytest.approx(spin, abs=0.01)


@pytest.mark.parametrize(
    ("part", "slip", "meant"),
    [
        ("ball", "color", "colour"),
        ("ball", "velocity", "`vx` and `vy`"),
        ("box", "angel", "angle"),
        ("box", "restitusion", "restitution"),
        ("box", "Mass", "mass"),
        ("box", "VX", "vx"),
        ("box", "psuh", "push"),
        ("scene", "wnid", "wind"),
        ("mesh", "velocity", "velocities"),
        ("mesh", "presure", "pressure"),
        ("fluid", "viscocity", "viscosity"),
        ("water", "strenght", "strength"),
        ("rod", "lenght", "length"),
        ("hinge", "limit", "limits"),
        ("scene", "gravty", "gravity"),
        ("scene", "dampping", "damping"),
    ],
)
def test_a_slip_gets_one_warning_and_keeps_its_value(part, slip, meant):
    part = one_of_each()[part]
    with pytest.warns(VerletWarning, match=f"no `{slip}`.*{meant}"):
        setattr(part, slip, 1)
    setattr(part, slip, 2)
    assert getattr(part, slip) == 2


@pytest.mark.parametrize("part", one_of_each())
def test_ordinary_names_pass_in_silence(part):
    names = (
        "score vel label hits index x0 y0 vz angle0 radius2 angles colours balls ball wall joint "
        "point fraction fired mixed passed paused lever rotor winch ground speed age life team "
        "home start trail tag value text phase rest owner target lengths _color "
        "geometry motion host route old_angle"
    )
    part = one_of_each()[part]
    for name in sorted({*names.split()} - {*dir(part)}):
        setattr(part, name, 4)
        assert getattr(part, name) == 4


@pytest.mark.parametrize(
    ("write", "value", "problem"),
    [
        ("ball.radius", -3, "radius must be a finite number of at least 1e-05, not -3"),
        ("ball.density", -5, "density must be"),
        ("box.size", (4, -5), "size must be"),
        ("box.radius", 5, "no ball"),
        ("ring.thickness", 5, "remove it and add another"),
        ("mesh.mass", 5, "give the mass when you make it"),
        ("fluid.density", -5, "density must be"),
        ("scene.hits", 5, "read-only; keep a value of your own under another name"),
        ("scene.step", 5, "it is a method"),
        ("slider.ratio", 2, "only a gear has that"),
        ("gear.ratio", 0, "must not be 0"),
        ("hinge.limits", (1, -1), "upper limit"),
        ("rod.a", (0, 0), "remove the joint"),
    ],
)
def test_a_write_that_cannot_work_says_why_and_changes_nothing(write, value, problem):
    (owner, name), parts = write.split("."), one_of_each()
    with pytest.raises((ValueError, AttributeError), match=problem):
        setattr(parts[owner], name, value)
    assert stepped(parts) == stepped(one_of_each())


def test_a_subclass_keeps_its_own_names():
    class Coin(Solid):
        color = "gold"

        def __init__(self):
            self.worth = "large"
            super().__init__(0, 0, size=(4, 4))
            self.color = "silver"

    assert (Coin().worth, Coin().color, Coin().mass) == ("large", "silver", 16)


@pytest.mark.parametrize("name", ["bodies", "solids", "joints"])
def test_changing_a_scenes_list_raises_and_reading_it_does_not(name):
    scene = one_of_each()["scene"]
    parts = list(getattr(scene, name))
    for method, *arguments in [("append", 1), ("remove", parts[0]), ("clear",), ("__delitem__", 0)]:
        with pytest.raises(TypeError, match=r"scene\.remove"):
            getattr(getattr(scene, name), method)(*arguments)
    listed = getattr(scene, name)
    assert listed == parts
    for own in (listed.copy(), listed[:], listed + parts, copy.copy(listed)):
        own.sort(key=id)
    for part in listed:
        scene.remove(part)
    assert getattr(scene, name) == []


def test_restoring_a_state_restores_the_settings_of_the_joints_that_it_had():
    parts = one_of_each()
    scene, rod, hinge = parts["scene"], parts["rod"], parts["hinge"]
    hinge.limits = (-1, 2)
    state = [np.array(array) for array in scene.state()]
    hinge.motor, hinge.limits = 3, None
    scene.remove(rod)
    rope = scene.rope(parts["ball"], (0, -70))
    run(scene, 0.2)
    scene.restore(state)
    assert (hinge.motor, hinge.strength, hinge.limits, rope.length) == (None, 0, (-1, 2), 70)
    assert parts["ball"].y == 0


WINCH = """
from verletcli.kit import Board, Scene, Solid

class Winch(Board):
    def build(self):
        self.scene = self.add(Scene(gravity=0))
        self.rope = self.scene.rope((0, 0), self.scene.add(Solid(0, 100, radius=5)))

    def step(self):
        self.rope.length += 1
        super().step()
"""


def test_a_rewind_winds_a_rope_back_and_its_length_is_not_hashed(tmp_path):
    (file := tmp_path / "winch.py").write_text(WINCH)
    played = simulation(file, script="wait 1s\nreset over 1s")
    first = played.state_hash()
    played.run_to(50)
    assert (played.board.rope.length, played.state_hash()) == (150, first)
    played.run_to(90)
    assert played.board.rope.length == pytest.approx(130, abs=2)


def test_wrong_points_and_a_wrong_mesh_are_named():
    scene = Scene()
    line = scene.add(chain((0, 0), (50, 0), 6))
    for a, b, message in [
        (0, 41, "from 0 to 5, so there is no 41"),
        ([0, -7], [1, 2], "there is no -7"),
        (0, 1.5, "must be an integer, not 1.5"),
        ([0, 1], [2, 3, 4], "cannot link 2 points to 3"),
    ]:
        with pytest.raises(ValueError, match=message):
            line.link(a, b)
    with pytest.raises(ValueError, match="needs a grid"):
        hang(scene, line, 1 / 60)
    assert len(line.links) == 1


def test_a_link_that_is_softened_in_mid_run_stretches():
    scene = Scene()
    line = scene.add(chain((0, 0), (0, 20), 2))
    line.pin(0)
    run(scene, 1)
    line.links[0].stiffness = 1e-4
    run(scene, 1)
    assert line.points[1, 1] > 22
