"""The title, and the curtain's lettering."""

import numpy as np
import pytest
from helpers import frame, hashes, lines, points, simulation, stat

import verletcli

FIELDS = [(640, 400), (600, 600), (540, 960), (1600, 400)]
TEXTS = ["I", ".", "Déjà vu, Åsa!", 'i j "%" ;', "one\n\nthree", "W" * 100, "to be or not " * 7]


@pytest.mark.parametrize("field", [*FIELDS, (200, 200), (4000, 4000)])
def test_the_title_settles_is_scattered_and_loops(field):
    steps = list(verletcli.trace("title", field=field, duration=4))
    seated = [step.stats["seated"] for step in steps]
    assert (seated[0], seated[105], seated[135], seated[180]) == (0, 11, 11, 0)
    assert np.array(steps[240].points) == pytest.approx(np.array(steps[0].points))


@pytest.mark.parametrize("text", TEXTS)
def test_any_text_falls_into_the_title_that_reduced_motion_shows(text):
    options = {"set": {"text": text}, "demo": False}
    home = points("title", reduced_motion=True, duration=0, **options)[0]
    assert len(home) == len("".join(text.split()))
    assert ((home > 0) & (home < (640, 400))).all()
    assert points("title", start=2, duration=0, **options)[0] == pytest.approx(home, abs=0.1)


def test_a_line_breaks_however_it_is_typed_and_accents_compose():
    typed, real = (frame("title", set={"text": text}) for text in ("é\\nb", " e\u0301\r\nb\n"))
    assert np.array_equal(typed, real)


@pytest.mark.parametrize(
    ("text", "message"), [("", "blank"), (" \\n\t\u200b", "blank"), ("a" * 101, "limit of 100")]
)
def test_text_that_makes_no_title_is_refused(text, message):
    with pytest.raises(verletcli.VerletError, match=message):
        frame("title", set={"text": text})


def test_a_letter_can_be_dragged_away_and_finds_its_way_back():
    script = lines(
        "move 9 9", "wait 1.5s", "move @last", "down", "move by 60 -20 over 0.3s", "wait 0.3s", "up"
    )
    options = {"script": script, "duration": 5}
    at, seated = points("title", **options), stat("title", "seated", **options)
    assert at[124, -1] - at[88, -1] == pytest.approx((60, -20), abs=3)
    assert (seated[124], seated[-1]) == (10, 11)


def test_under_reduced_motion_the_title_stands_still_but_follows_a_drag():
    assert len(set(hashes("title", reduced_motion=True, duration=3))) == 1
    script = lines("move @last", "down", "move by 60 -20 over 0.3s", "wait 0.3s", "up")
    at = points("title", reduced_motion=True, script=script, duration=2)
    assert at[-1, -1] - at[0, -1] == pytest.approx((60, -20), abs=1)
    assert (at[40:] == at[40]).all()


def test_the_curtain_cuts_only_a_word_that_is_longer_than_a_row():
    text = "a few words, unquestionably"
    woven = simulation("curtain", set={"text": text, "cols": 9, "rows": 5}).board.woven
    rows = [woven[at : at + 9].rstrip() for at in range(0, 45, 9)]
    assert rows == ["a few", "words,", "unquestio", "nably a", "few"]


def test_the_curtains_letters_turn_with_their_threads():
    run = simulation("curtain", demo=False)
    assert not run.board.tilts().any()
    knots = run.board.mesh.points
    knots[..., 0] -= knots[..., 1]
    assert list(run.board.shapes())[-1].angles == pytest.approx(np.pi / 4, abs=1e-5)


@pytest.mark.parametrize("field", FIELDS)
def test_the_curtain_is_stirred_at_once_and_hangs_straight_by_the_end(field):
    at = points("curtain", field=field, duration=4)
    sway = np.abs(at - at[0])[..., 0].max(axis=1)
    assert sway[30] > 10
    assert sway[-1] < 2
