"""The starter that plays a tune."""

import numpy as np
import pytest
from hearing import during, mixed, pitch
from helpers import frame, hashes, lines, simulation

import verletcli
from verletcli.boards.registry import source_file

ESCAPE = source_file("escape")


def test_each_hit_plays_the_next_note_and_the_tune_comes_round_again():
    run, hits = simulation(ESCAPE), []
    while len(hits) < 5:
        run.run_to(run.steps + 1)
        hits += [(run.steps - 1) / 60 + hit.time for hit in run.board.scene.hits]
    samples = mixed(ESCAPE, duration=3, set={"tune": "A4 E5 A5"})
    played = [pitch(during(samples, time, time + 0.1)) for time in hits]
    assert played == pytest.approx([440, 659, 880, 440, 659], rel=0.01)
    assert not during(samples, 0, hits[0]).any()


@pytest.mark.slow
def test_the_ball_gets_out_after_25_s_and_another_round_begins():
    run, standing = simulation(ESCAPE), []
    for second in range(1, 29):
        run.run_to(60 * second)
        standing.append(len(run.board.standing))
    assert standing.index(0) + 1 == 25
    assert standing[-1] == 7


@pytest.mark.slow
@pytest.mark.parametrize("theme", ["dark", "light"])
def test_the_tall_clip_does_not_flash(theme):
    audit = verletcli.audit(ESCAPE, only="flashes", theme=theme, field="225x400", duration=5)
    assert audit.checks["flashes"].status == "pass"


def test_it_plays_alike_in_any_field_and_only_a_tall_one_has_the_title():
    assert hashes(ESCAPE, duration=1) == hashes(ESCAPE, duration=1, field="1080x1920")
    for field, has_title in (("225x400", True), ("400x400", False)):
        one, other = (frame(ESCAPE, field=field, set={"title": words}) for words in "AB")
        assert np.array_equal(one, other) != has_title


def test_the_ball_can_be_dragged_about_and_rewound():
    script = lines("move @ball", "down", "move 630 390 over 0.3s", "wait 1s", "up", "reset over 1s")
    assert frame(ESCAPE, 2, script=script, size="64x40").any()


@pytest.mark.parametrize("tune", ["C4 H4", " "])
def test_a_bad_tune_is_refused(tune):
    with pytest.raises(verletcli.VerletError, match="tune"):
        frame(ESCAPE, set={"tune": tune})
