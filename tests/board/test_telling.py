"""Captions, tags and histograms, the colours of graphs, and what `--show` chooses."""

import math
from itertools import combinations

import numpy as np
import pytest
from helpers import frame, hashes, lines, picture, simulation

import verletcli
from verletcli.drawing.shapes import Arrow, Label, Polygon, Stroke
from verletcli.kit import (
    Board,
    Camera,
    Caption,
    Forces,
    Graph,
    Histogram,
    Scene,
    Solid,
    Tags,
    Trail,
    Velocity,
    text_size,
)

NAMES = ["Ada", "Blaise", "Carl", "Emmy", "Galileo", "Isaac", "Lise", "Marie", "Niels", "Paul"]
REWIND = lines("wait 1s", "reset over 1s")


def race(extras, stats=None, after_step=None, names=NAMES, colours=()):
    """Marbles that are thrown together inside a box, at 50 pixels a metre."""

    class Race(Board):
        def build(self):
            self.scene = self.add(Scene(metre=50, walls=(0, 0, 12.8, 8)))
            self.marbles = [
                self.scene.add(Solid(4 + 0.5 * n, 3 + n % 3, radius=0.2, name=name))
                for n, name in enumerate(names)
            ]
            for n, marble in enumerate(self.marbles):
                marble.vx = 4.5 - n
            for marble, colour in zip(self.marbles, colours, strict=False):
                marble.colour = colour
            self.added = [self.add(extra) for extra in extras(self)]

        def step(self):
            super().step()
            if after_step:
                after_step(self)

        def stats(self):
            return stats(self) if stats else super().stats()

    return Race


def shown(played, step, kind=Label):
    played.run_to(step)
    return [shape for shape in played.display_list().overlays if isinstance(shape, kind)]


def texts(played, step=0):
    return [label.text for label in shown(played, step)]


def box_of(label):
    half = np.array(text_size(label.text, label.size)) / 2
    return np.array((label.at - half, label.at + half))


def assert_clear_and_inside(labels, field):
    boxes = [box_of(label) for label in labels]
    assert all((box[0] >= 0).all() and (box[1] <= field).all() for box in boxes)
    assert not any(((a[0] < b[1]) & (b[0] < a[1])).all() for a, b in combinations(boxes, 2))


# Captions


@pytest.mark.parametrize("field", ["640x400", "300x500"])
def test_a_caption_looks_just_like_the_option(field):
    words = "There is no air to slow it, so the ball flies in a parabola from end to end"
    verletcli.render(race(lambda b: []), "a.png", at=0, caption=words, field=field)
    ours = frame(race(lambda b: [Caption(words)]), field=field)
    assert np.abs(np.asarray(ours, int)[..., :3] - picture("a.png")[..., :3]).max() <= 2


def test_one_caption_gives_way_to_the_next_on_the_step():
    played = simulation(
        race(lambda b: [Caption("one", start=0.1, end=0.3), Caption("two", start=0.3)])
    )
    assert [texts(played, step) for step in (5, 6, 17, 18, 90)] == [
        [], ["one"], ["one"], ["two"], ["two"],
    ]  # fmt: skip


def test_captions_at_the_same_time_are_stacked():
    played = simulation(race(lambda b: [Caption("one\ntwo"), Caption("three"), Caption("# Four")]))
    labels = shown(played, 0)
    assert len(labels) == 3
    assert_clear_and_inside(labels, (640, 400))


def test_a_heading_makes_a_title_card():
    title, line = shown(simulation(race(lambda b: [Caption("# The race\nTen marbles")])), 0)
    assert (title.text, line.text, title.size) == ("The race", "Ten marbles", 2 * line.size)
    assert (box_of(title)[0] + box_of(line)[1])[1] / 2 == pytest.approx(200, abs=1)
    assert texts(simulation(race(lambda b: [Caption("#1 wins")]))) == ["#1 wins"]


def tell(board):
    board.added[0].text = f"at {board.time:.2f}" if board.time > 0.2 else ""
    if round(board.time * 60) == 50:
        board.add(Caption("late"))


def test_a_captions_text_can_be_set_at_any_time():
    played = simulation(race(lambda b: [Caption("")], after_step=tell))
    assert [texts(played, step) for step in (5, 31, 55)] == [[], ["at 0.50"], ["at 0.90", "late"]]
    assert played.board.added[0].text == "at 0.90"


# Tags


@pytest.mark.parametrize(
    ("field", "zoom"), [((640, 400), None), ((640, 400), 4), ((640, 400), 0.1), ((200, 320), 1)]
)
def test_tags_keep_clear_of_each_other_and_in_the_picture(field, zoom):
    def extras(board):
        camera = [Camera(board.marbles[0], zoom=zoom)] if zoom else []
        return [Tags(board.marbles[:4]), Tags(*board.marbles[4:]), Caption("A race"), *camera]

    played = simulation(race(extras), field=field)
    for step in range(0, 150, 2):
        labels = shown(played, step)
        assert [label.text for label in labels] == [*NAMES, "A race"]
        assert_clear_and_inside(labels, field)


def test_a_tag_rides_just_above_its_body_under_a_camera_added_after_it():
    played = simulation(race(lambda b: [Tags(), Camera(b.marbles[0], zoom=2)], names=["Ada"]))
    for step in range(0, 90, 9):
        (label,) = shown(played, step)
        assert label.at - played.handles()["ada"] == pytest.approx((0, -37), abs=1e-6)


def test_tags_come_to_rest():
    played = simulation(race(lambda b: [Tags(), Camera((6, 4), zoom=0.3)]), reduced_motion=True)
    before, after = ([label.at for label in shown(played, step)] for step in (60, 61))
    assert np.ravel(before) == pytest.approx(np.ravel(after), abs=0.01)


def test_a_tag_moves_off_an_arrow():
    def extras(board):
        board.scene.rod(board.marbles[0], (4, 0.5))
        board.marbles[0].vx = 0
        return [Tags(), Forces(board.marbles)]

    played = simulation(race(extras, names=["Ada"]))
    (left, _), (right, _) = box_of(shown(played, 60)[-1])
    assert not left - 4 < 200 < right + 4


@pytest.mark.parametrize("colour", ["white", "black", "#777", "blue", "red", "#0f03", "none"])
def test_a_tag_is_opaque_and_its_words_stand_out(colour):
    def luminance(paint):
        linear = [((c / 255 + 0.055) / 1.055) ** 2.4 if c > 10 else c / 3294 for c in paint[:3]]
        return np.dot(linear, (0.2126, 0.7152, 0.0722)) + 0.05

    played = simulation(race(lambda b: [Tags()], names=["Ada"], colours=[colour]))
    plate, words = shown(played, 0, Polygon)[-1].colour, shown(played, 0)[0].colour
    dim, bright = sorted(map(luminance, (plate, words)))
    assert plate[3] == 255
    assert bright / dim >= 4.5


def test_a_tag_goes_with_its_body_and_follows_its_name():
    played = simulation(race(lambda b: [Tags(b.marbles)], names=["Ada", None, "Carl", "x" * 300]))
    *short, long = shown(played, 0)
    assert [label.text for label in short] == ["Ada", "Carl"]
    assert_clear_and_inside([long], (640, 400))
    played.board.scene.remove(played.board.marbles[0])
    played.board.marbles[2].name = "Gauss"
    assert texts(played, 1)[:-1] == ["Gauss"]


# Histograms


def histogram(values, **arguments):
    return simulation(race(lambda b: [Histogram("v", **arguments)], lambda b: {"v": values(b)}))


def bars(played, step=0):
    """Reads each bar's middle and height off the axes, as a viewer would."""
    labels, corners = shown(played, step), shown(played, step, Polygon)[-1].corners

    def read(align, axis, places):
        marks = [(each.at[axis], float(each.text)) for each in labels if each.align == align]
        return np.polyval(np.polyfit(*zip(*marks, strict=True), 1), places)

    middles = read("centre", 0, corners[..., 0].mean(axis=1))
    heights = read("right", 1, corners[..., 1].min(axis=1))
    return dict(zip(middles.round(6).tolist(), heights.round(6).tolist(), strict=True))


def test_a_histogram_counts_each_bin():
    values = [0, 0.5, 1, 1.2, 1.9, 3.5, 4, 4.1, -1]
    played = histogram(lambda b: values, bins=4, limits=(0, 4), unit="m/s")
    assert bars(played) == {0.5: 2, 1.5: 3, 3.5: 2}
    assert {"v", "(m/s)", "2 outside"} <= set(texts(played))


@pytest.mark.parametrize("size", [0.001, 1, 40])
def test_a_histogram_fits_its_values(size):
    values = np.random.default_rng(1).normal(0, size, 300)
    counted = bars(histogram(lambda b: values))
    assert 8 <= len(counted) <= 25
    assert sum(counted.values()) == pytest.approx(300)
    mean = np.average(list(counted), weights=list(counted.values()))
    assert mean == pytest.approx(values.mean(), abs=0.03 * size)


def test_a_histogram_forgets_an_early_peak():
    played = histogram(lambda b: np.arange(200) / 20 if b.time else [5] * 200, bins=10)
    assert max(bars(played).values()) == 200
    assert set(bars(played, 120).values()) == {20}
    assert max(float(each.text) for each in shown(played, 120) if each.align == "right") <= 50


def test_a_histogram_may_start_empty():
    played = histogram(lambda b: [1] * round(b.time * 60), bins=1, limits=(0, 2))
    assert len(shown(played, 0, Polygon)) == 1
    assert bars(played, 7) == {1: 7}


# All three


def told(board):
    return [Caption("", end=0.9), Tags(), Histogram("speeds"), Camera(board.marbles, zoom=1.5)]


def speeds(board):
    return {"speeds": [math.hypot(each.vx, each.vy) for each in board.marbles]}


def test_a_rewind_takes_captions_tags_and_histograms_back():
    board = race(told, speeds, tell)
    back, forth = simulation(board, script=REWIND), simulation(board)
    back.run_to(90)
    while forth.state_hash() != back.state_hash() and forth.steps < 60:
        forth.run_to(forth.steps + 1)
    assert 20 < forth.steps < 40
    assert np.array_equal(*(each.canvas().draw_list(each.display_list()) for each in (back, forth)))


def test_they_change_no_state():
    options = {"script": REWIND, "duration": 2.2}
    assert hashes(race(told, speeds, tell), **options) == hashes(race(lambda b: []), **options)


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_words_lie_on_solid_plates_over_a_transparent_background(theme):
    board = race(lambda b: [Caption("A race"), Tags()])
    pixels = np.asarray(frame(board, theme=theme, background="transparent"))
    for label in shown(simulation(board), 0):
        (left, top), (right, bottom) = box_of(label).astype(int)
        assert (pixels[top + 1 : bottom, left:right, 3] == 255).all()
    assert pixels[5, 320, 3] == 0


@pytest.mark.parametrize("field", [(200, 200), (200, 900), (1920, 1080)])
def test_they_are_drawn_in_any_field(field):
    played = simulation(
        race(lambda b: [Caption("Go"), Tags(), Histogram("speeds")], speeds), field=field
    )
    assert {"Go", "speeds"} <= set(texts(played, 3))
    assert played.canvas().draw_list(played.display_list()).shape[:2] == field[::-1]


@pytest.mark.parametrize(
    ("extras", "message"),
    [
        (lambda b: [Caption(7)], "must be text"),
        (lambda b: [Caption("a", start=2, end=1)], "after its start"),
        (lambda b: [Caption("x" * 301)], "limit of 300"),
        (lambda b: [Tags("Ada")], "needs a solid"),
        (lambda b: [Tags(b.scene.add(Solid(1, 1, radius=0.1)))], "with names"),
        (lambda b: [Histogram("energy")], "to be a list"),
        (lambda b: [Histogram("enrgy")], "did you mean 'energy'"),
        (lambda b: [Histogram([1, 2])], "name of a stat"),
        (lambda b: [Histogram("energy", bins=0)], "bins must be"),
        (lambda b: [Histogram("energy", limits=(1, 1))], "a larger one"),
        (lambda b: [Histogram("energy", box=(1, 1, 4, 3))], "in pixels"),
    ],
)
def test_a_mistake_gets_a_clear_error(extras, message):
    with pytest.raises((verletcli.VerletError, TypeError, ValueError), match=message):
        frame(race(extras))


# Graphs


def line_colours(played, step=2):
    return [stroke.colour for stroke in shown(played, step, Stroke) if not stroke.closed]


def test_a_graphs_line_takes_the_colour_of_the_body_that_it_names():
    stats = {"mean": 1, "Blaise's speed": 2, "ada_x": 3, "ada_y": 4, "Canada": 5}
    played = simulation(race(lambda b: [Graph()], lambda b: stats, colours=["#f7b955", "lime"]))
    paints = line_colours(played)
    assert paints[1:3] == [(0, 255, 0, 255), (247, 185, 85, 255)]
    assert len(set(paints)) == 5


def test_a_line_keeps_the_colour_that_was_chosen_for_its_body():
    played = simulation(race(lambda b: [Graph(), Tags(b.marbles[3])], lambda b: {"Emmy": 1}))
    tag = shown(played, 1, Polygon)[-1].colour
    assert line_colours(played) == [tag]
    played.board.scene.remove(played.board.marbles[3])
    assert line_colours(played, 4) == [tag]


def test_the_only_line_takes_the_colour_of_the_only_body():
    played = simulation(race(lambda b: [Graph("energy")], names=[None], colours=["lime"]))
    assert line_colours(played) == [(0, 255, 0, 255)]


def test_a_graph_spans_its_boards_duration():
    class Long(race(lambda b: [Graph()], names=["Ada"]), duration=15):
        pass

    assert texts(simulation(Long))[-1] == "15 s"


# --show


def test_show_adds_nothing_that_the_board_has():
    def extras(board):
        return [Velocity(board.marbles), Forces(board.marbles), Trail(board.marbles), Graph()]

    board = race(extras, names=NAMES[:2])
    everything = frame(board, at=0.3, show="velocity,forces,trail,energy")
    assert np.array_equal(everything, frame(board, at=0.3))


def test_show_serves_the_bodies_that_the_board_leaves_out():
    played = simulation(race(lambda b: [Velocity(b.marbles[0])], names=NAMES[:2]), show="velocity")
    assert texts(played) == ["4.5 m/s", "3.5 m/s"]
    played.show(["velocity", "trail"])
    assert texts(played) == ["4.5 m/s", "3.5 m/s"]


def test_panels_keep_clear_of_each_other():
    def extras(board):
        return [Histogram("speeds"), Graph("speeds", box=(380, 20, 250, 110))]

    played = simulation(race(extras, speeds), show="energy")
    outlines = [stroke.points for stroke in shown(played, 0, Stroke) if stroke.closed]
    boxes = [(each.min(axis=0), each.max(axis=0)) for each in outlines]
    assert len(boxes) == 3
    assert all((low >= 0).all() and (high <= (640, 400)).all() for low, high in boxes)
    assert not any(((a[0] < b[1]) & (b[0] < a[1])).all() for a, b in combinations(boxes, 2))


@pytest.mark.parametrize("name", ["velocity", "forces", "trail"])
def test_show_goes_on_the_ragdoll_and_not_its_crates(name):
    played = simulation("ragdoll", show=name)
    arrows = shown(played, 50, Arrow)
    trail = played.display_list().shapes[0]
    places = [trail.end[-1]] if name == "trail" else [a.start for a in arrows[1::2]]
    assert places
    assert np.array(places) - played.board.mesh.points.mean(axis=0) == pytest.approx(0, abs=1e-6)


def test_the_ground_bears_the_weight_of_a_mesh_at_rest():
    played = simulation("ragdoll", show="forces", demo=False)
    arrows = shown(played, 300, Arrow)[1::2]
    assert sorted(a.end[1] - a.start[1] for a in arrows) == pytest.approx([-75, 75], abs=2)
