"""Audits of files, frames and boards, and the command that prints them."""

from pathlib import Path

import numpy as np
import pytest
from helpers import SMALL, save_animation, save_folder, square_frames

import verletcli
from verletcli.kit import Board, Circle, Fluid, Label, Polygon, Scene, Solid, mix

SIZE = (200, 200, 3)
DARK, LIGHT = np.zeros(SIZE, np.uint8), np.full(SIZE, 255, np.uint8)


def status(source, name, **options):
    return verletcli.audit(source, only=name, **options).checks[name].status


@pytest.mark.parametrize("ending", ["gif", "apng", "webp", "mp4", "webm"])
def test_a_strobe_fails_in_every_format(ending):
    for fps, expected in ((6, "pass"), (7, "fail")):
        verletcli.render(
            [DARK, LIGHT] * 7, f"clip.{ending}", fps=fps, loop=1 if "m" not in ending else None
        )
        assert status(f"clip.{ending}", "flashes") == expected


@pytest.mark.parametrize("ending", ["gif", "apng", "webp"])
@pytest.mark.parametrize(
    ("plays", "flashes", "endless"),
    [(0, "fail", "review"), (1, "pass", "pass"), (3, "pass", "pass"), (4, "fail", "pass"),
     (25, "fail", "pass"), (26, "fail", "review")],
)  # fmt: skip
def test_a_loop_is_judged_as_often_as_it_plays(ending, plays, flashes, endless):
    verletcli.render([DARK, LIGHT], f"clip.{ending}", fps=10, loop=plays)
    checks = verletcli.audit(f"clip.{ending}").checks
    assert [check.status for check in checks.values()] == [flashes, endless, "not applicable"]


@pytest.mark.parametrize(("moving", "expected"), [(51, "pass"), (52, "review")])
def test_motion_for_over_five_seconds_is_for_review(moving, expected):
    frames = [square_frames()[min(index, moving - 1) % 4] for index in range(70)]
    assert status(frames, "endless", fps=10) == expected
    assert status(frames, "endless", fps=10, ignore=(0, 20, 40, 10)) == "pass"


def checkerboard(side):
    rows, columns = np.indices(SIZE[:2]) // side
    return ((rows + columns) % 2 * 255).astype(np.uint8)


@pytest.mark.parametrize(
    ("side", "expected"), [(1, "pass"), (3, "review"), (4, "fail"), (9, "fail")]
)
def test_a_balanced_checkerboard_is_excepted_only_if_it_is_fine(side, expected):
    board = checkerboard(side)
    assert status([board, ~board] * 6, "flashes", fps=10) == expected


def test_noise_is_excepted_but_a_fine_pattern_that_flashes_as_one_is_not():
    noise = np.random.default_rng(0).integers(0, 256, (40, 400, 640), dtype=np.uint8)
    assert status(list(noise), "flashes", fps=30) == "pass"
    dots = np.where(noise[0] < 90, 255, 0).astype(np.uint8)
    assert status([dots, dots * 0] * 6, "flashes", fps=10) == "fail"


@pytest.mark.parametrize(
    ("lit_share", "wave", "expected"),
    [
        (0.5, [0, 1], "review"),
        (0.48, [0, 1], "review"),
        (0.4, [0, 1], "fail"),
        (0.37, [0, 0.25, 0.5, 0.75, 1, 0.75, 0.5, 0.25], "fail"),
    ],
)
def test_a_fine_pattern_is_excepted_only_while_its_mean_is_steady(lit_share, wave, expected):
    """The grains swap between black and white, so the mean swings by 1 - 2 * lit_share.

    Those that are excepted are for review, as their grains would be coarse on a full screen.
    """
    grains = np.random.default_rng(5).random((256, 341)) < lit_share
    luminances = [np.where(grains, level, 1 - level) for level in wave]
    frames = [np.rint(255 * light ** (1 / 2.2)).astype(np.uint8) for light in luminances]
    assert status(frames * 8, "flashes", fps=5 * len(wave)) == expected


def board_that(shape):
    class Made(Board):
        def build(self):
            pass

        def step(self):
            pass

        def shapes(self):
            yield shape(self.time, self.reduced_motion)

    return Made


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (lambda t, _: Circle((50 + 2 * t, 50), 20, (255, 0, 0, 255)), "fail"),
        (lambda t, _: Circle((50, 50), 20 + 9 * t, (255, 0, 0, 255)), "fail"),
        (lambda t, calm: Circle((50 + 99 * t * (not calm), 50), 20, (255, 0, 0, 255)), "pass"),
        (lambda t, _: Circle((50, 50), 20, mix((255, 0, 0, 255), (0, 0, 255, 255), t)), "pass"),
        (lambda t, _: Circle((-99 - 99 * t, 50), 20, (255, 0, 0, 255)), "pass"),
        (lambda t, _: Label(f"{t:.1f}", (50, 50), 30, (255, 0, 0, 255)), "review"),
    ],
    ids=["creeps", "grows", "obeys", "changes colour", "out of sight", "changes text"],
)
def test_a_boards_shapes_tell_motion_from_colour(shape, expected):
    assert status(board_that(shape), "reduced-motion", duration=1) == expected


def test_a_board_that_fades_and_then_moves_is_said_to_move():
    def shape(t, calm):
        colour = mix((255, 0, 0, 255), (0, 0, 255, 255), min(2 * t, 1))
        return Circle((50 + 99 * max(t - 0.5, 0) * (not calm), 50), 20, colour)

    audit = verletcli.audit(board_that(shape), only="reduced-motion", duration=1)
    assert audit.checks["reduced-motion"].message.startswith("it moves without the preference")


class Lesson(Board):
    def build(self):
        self.scene = self.add(Scene(gravity=50, essential=True))
        self.scene.add(Solid(100, 50, radius=20, name="ball"))


class Thrown(Lesson):
    demo = "move @ball\ndown\nmove by 200 0 over 0.3s\nup\nwait 0.1s\nreset over 0.3s"
    demo_under_reduced_motion = True


class Poured(Lesson):
    def build(self):
        self.add(Scene(essential=True)).add(Fluid()).pour((100, 20), (0, 200))


class Decorated(Lesson):
    def shapes(self):
        yield from super().shapes()
        yield Circle((400 + 99 * self.time, 300), 20, "red")


class DraggedBeside(Lesson):
    demo = "move 400 300\ndown\nmove by 99 0 over 1s"
    demo_under_reduced_motion = True

    def build(self):
        super().build()
        self.add(Scene()).add(Solid(400, 300, radius=20))


@pytest.mark.parametrize("board", [Lesson, Thrown, Poured])
def test_motion_that_a_board_declares_essential_is_for_review(board):
    options = {"only": "reduced-motion", "duration": 1}
    audit = verletcli.audit(board, **options)
    check = audit.checks["reduced-motion"]
    assert (audit.ok, check.status) == (True, "review")
    assert "the board declares that motion essential" in check.message
    assert {found.status for found in check.findings} == {"review"}
    assert not verletcli.audit(board, fail_on="review", **options).ok


@pytest.mark.parametrize("board", [Decorated, DraggedBeside])
def test_an_essential_scene_excuses_no_other_motion(board):
    check = verletcli.audit(board, only="reduced-motion", duration=1).checks["reduced-motion"]
    (found,) = check.findings
    assert (check.status, found.status) == ("fail", "fail")
    assert found.box[:2] == pytest.approx((380, 280), abs=2)


def test_essential_motion_that_is_ignored_needs_no_review():
    assert status(Lesson, "reduced-motion", duration=1, ignore="0,0,200,200") == "pass"


@pytest.mark.slow
def test_the_built_in_boards_do_as_the_manual_says(cli):
    names = [board["name"] for board in verletcli.list_boards()]
    found = cli("audit --json --only reduced-motion --duration 1", *names, *SMALL, code=1).json
    statuses = {one["source"]: one["checks"]["reduced-motion"]["status"] for one in found}
    assert statuses == {
        **dict.fromkeys(names, "pass"),
        **dict.fromkeys(("collide", "buoyancy", "flag"), "review"),
        "domino": "fail",
    }


def test_the_command_prints_each_check_and_exits_by_the_worst(cli):
    save_animation("calm.gif", square_frames(), loop=0, duration=100)
    save_folder("strobe", [DARK, LIGHT] * 5)
    assert "endless: review; motion loops past 5 s" in cli("audit calm.gif").out
    assert cli("audit strobe --fps 10 --only flashes", code=1).out.splitlines() == [
        "strobe",
        "  flashes: fail; it flashes more than three times in a second, over a large area",
        "    flashes 4.5 times in a second, over 45.8% of a 341x256 window "
        "(0.1 to 0.9 s, within 0,0,200,200)",
        "checks of 1 source: 0 pass, 0 review, 1 fail",
    ]
    outcome = cli("audit calm.gif absent.gif", code=2)
    assert ("calm.gif" in outcome.out, "absent.gif" in outcome.err) == (True, True)


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ("strobe", "give its rate with --fps"),
        ("rope --only flash", "did you mean 'flashes'"),
        ("rope --fps 10", "has timing of its own"),
        ("rope --background transparent", "opaque --background"),
        ("rope --ignore @x", "needs a page"),
        ("rope --report r.png", "must end in .html"),
        ("rope --duration 1e9", "steps"),
    ],
)
def test_a_wrong_request_is_named(cli, arguments, problem):
    save_folder("strobe", [DARK, LIGHT])
    assert problem in cli(f"audit {arguments}", code=2).err


def test_the_report_has_only_stills_and_keeps_names_as_text(cli, tab):
    name = "&lt;i&gt; strobe.gif"
    save_animation(name, [DARK, LIGHT], loop=0, duration=100)
    cli("audit --report report.html", name, code=1)
    tab.goto(Path("report.html").resolve().as_uri())
    assert tab.locator("h2").inner_text() == name
    assert tab.locator("h3").all_inner_texts()[0].split() == ["flashes", "fail"]
    assert tab.evaluate("[...document.images].map((image) => image.naturalWidth)") == [200, 200]
    assert verletcli.measure("report.html", max_area=0, frames=8, size="900x900").ok


def test_less_than_a_second_of_a_longer_clip_cannot_pass():
    assert status([DARK, LIGHT] * 9, "flashes", fps=10, duration=0.5) == "review"
    assert status([DARK, LIGHT] * 2, "flashes", fps=10) == "pass"


def test_a_run_too_short_to_tell_is_not_passed_as_ending():
    save_animation("slides.gif", [DARK, LIGHT], duration=4000, loop=0)
    assert status("slides.gif", "endless", duration=3) == "review"
    assert status([DARK] * 9, "endless", fps=1, duration=3) == "review"
    assert status([DARK] * 9, "endless", fps=1, duration=6) == "pass"
    assert status([DARK] * 3, "endless", fps=1) == "pass"


@pytest.mark.parametrize(("level", "hidden_by"), [(255, "white"), (0, "black")])
def test_transparent_frames_are_tried_on_white_and_on_black(level, hidden_by):
    opaque = np.full((200, 200, 4), (level, level, level, 255), np.uint8)
    frames = [opaque, 0 * opaque] * 4
    verletcli.render(frames, "clip.apng", fps=10, background="transparent")
    for source, options in ((frames, {"fps": 10}), ("clip.apng", {})):
        assert status(source, "flashes", **options) == "fail"
        assert status(source, "flashes", background=hidden_by, **options) == "pass"


def test_a_board_that_flashes_only_with_reduced_motion_fails():
    def shape(time, is_reduced):
        is_lit = is_reduced and round(time * 60) % 12 < 6
        return Circle((320, 200), 150, (255, 255, 255, 255) if is_lit else (0, 0, 0, 255))

    assert status(board_that(shape), "flashes", duration=1.2) == "fail"


@pytest.mark.parametrize(("side", "expected"), [(92, "pass"), (93, "review"), (148, "fail")])
def test_a_flash_that_would_fail_on_a_full_screen_is_for_review(side, expected):
    """Scaled by 1.6 to fit 1024x768, a side of 93 covers just over a quarter of the window."""
    dark = np.zeros((400, 640), np.uint8)
    lit = dark.copy()
    lit[:side, :side] = 255
    save_animation("clip.gif", [dark, lit] * 5, duration=100)
    board = board_that(
        lambda time, _: Polygon(
            [(0, 0), (side, 0), (side, side), (0, side)],
            "white" if round(time * 60) // 6 % 2 else "black",
        )
    )
    assert status([dark, lit] * 5, "flashes", fps=10) == expected
    assert status("clip.gif", "flashes") == expected
    assert status(board, "flashes", duration=1) == expected


def test_a_board_is_watched_for_its_whole_length():
    def shape(time, _):
        return Circle((50 + 99 * max(time - 11, 0), 50), 20, "red")

    class Long(board_that(shape), duration=12):
        pass

    options = {"dt": 0.033, "size": "64x40"}
    assert status(Long, "reduced-motion", **options) == "fail"
    assert status(Long, "reduced-motion", duration=1, **options) == "pass"
