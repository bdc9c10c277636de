"""The flash detector, on each side of every threshold of WCAG 2.3.1."""

import itertools
import math
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

from verletcli.auditing import luminance as light
from verletcli.auditing import luminance as transitions
from verletcli.auditing.flashes import FlashDetector, FlashEpisode, fullest_window
from verletcli.images.pixels import packed
from verletcli.values import Box

BLACK, WHITE, RED, BLUE = (0, 0, 0), (255, 255, 255), (255, 0, 0), (0, 0, 255)
QUARTER = 341 * 256 // 4


def linear(colour):
    return [c / 255 / 12.92 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in colour]


def luminance(colour):
    red, green, blue = linear(colour)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def topped_up(colour):
    return [c + max(0, 0.05 - sum(linear(colour))) / 3 for c in linear(colour)]


def red_ratio(colour):
    return topped_up(colour)[0] / sum(topped_up(colour))


def chromaticity(colour):
    red, green, blue = topped_up(colour)
    x = 0.4124564 * red + 0.3575761 * green + 0.1804375 * blue
    y = 0.2126729 * red + 0.7151522 * green + 0.0721750 * blue
    z = 0.0193339 * red + 0.1191920 * green + 0.9503041 * blue
    return 4 * x / (x + 15 * y + 3 * z), 9 * y / (x + 15 * y + 3 * z)


def apart(first, second):
    return math.dist(chromaticity(first), chromaticity(second))


def grey(level):
    return (round(level),) * 3


def frame(colour, where=..., size=(160, 150)):
    pixels = np.full((size[1], size[0], 4), (0, 0, 0, 255), dtype=np.uint8)
    packed(pixels)[where] = int.from_bytes(bytes((*colour, 255)), "little")
    return pixels


def watch(frames, fps=30, times=None):
    watcher = FlashDetector()
    for index, pixels in enumerate(frames):
        watcher.add(Fraction(index, fps) if times is None else times[index], pixels)
    return [episode for episode in watcher.episodes if not episode.is_scaled]


def kinds(colours, **timing):
    return [episode.kind for episode in watch(map(frame, colours), **timing)]


def strobe(first, second):
    return kinds([first, second] * 5, fps=10)


def strobe_area(mask):
    size = mask.shape[::-1]
    return watch([frame(BLACK, size=size), frame(WHITE, mask, size)] * 4, fps=10)


def straddle(colours, is_over):
    """The neighbours on either side of a threshold."""
    index = next(index for index, colour in enumerate(colours) if is_over(colour))
    assert index > 0
    return colours[index - 1], colours[index]


@pytest.mark.parametrize("dark", [0, 100, 200])
def test_luminance_step(dark):
    def is_over(colour):
        return luminance(colour) - luminance(grey(dark)) >= 0.1

    last_grey, _ = straddle([grey(level) for level in range(256)], is_over)
    under, over = straddle([(*last_grey[:2], blue) for blue in range(256)], is_over)
    assert strobe(grey(dark), under) == []
    assert strobe(grey(dark), over) == ["general"]


def test_darker_state():
    under, over = straddle([(231, 231, b) for b in range(256)], lambda c: luminance(c) >= 0.8)
    assert strobe(under, WHITE) == strobe(WHITE, under) == ["general"]
    assert strobe(over, WHITE) == strobe(WHITE, over) == []


def test_red_ratio():
    over, under = straddle([(255, g, 0) for g in range(256)], lambda c: red_ratio(c) < 0.8)
    assert apart(under, BLUE) > 0.3
    assert "red" in strobe(over, BLUE)
    assert "red" not in strobe(under, BLUE)


def test_chromaticity_step():
    under, over = straddle([(255, g, g) for g in range(256)], lambda c: apart(c, RED) > 0.2)
    assert "red" not in strobe(RED, under)
    assert "red" in strobe(RED, over)


def test_red_flashes_at_equal_luminance():
    assert abs(luminance(RED) - luminance(grey(127))) < 0.002
    assert strobe(RED, grey(127)) == ["red"]


def test_red_against_black_counts_but_dark_noise_does_not():
    assert strobe(RED, BLACK) == ["general", "red"]
    assert strobe((70, 0, 0), BLACK) == ["red"]
    assert strobe((20, 0, 0), BLACK) == strobe((20, 0, 0), (0, 0, 20)) == []
    assert all(strobe((level, 0, 0), (level + 12, 0, 0)) == [] for level in range(30, 70, 4))


def test_kinds_are_counted_apart():
    assert kinds([grey(127), WHITE] * 3 + [grey(127), RED] * 3) == []


@pytest.mark.parametrize(("other", "kind"), [(WHITE, "general"), (RED, "red")])
def test_six_transitions_pass_and_seven_fail(other, kind):
    colours = [grey(127), other] * 4
    assert kinds(colours[:7]) == []
    assert kinds(colours) == [kind]


@pytest.mark.parametrize(("last", "expected"), [(998, ["general"]), (999, []), (1000, [])])
def test_one_second_span_at_uneven_times(last, expected):
    times = [Fraction(ms, 1000) for ms in (-3000, 0, 10, 30, 500, 520, 900, last)]
    assert kinds([BLACK, WHITE] * 4, times=times) == expected


@pytest.mark.parametrize("fps", [24, 25, 30, 60])
def test_exactly_three_hertz_passes(fps):
    colours = [RED if index * 6 // fps % 2 else BLACK for index in range(2 * fps)]
    times = [Fraction(round(index * 1000 / fps), 1000) for index in range(2 * fps)]
    assert kinds(colours, times=times) == []


@pytest.mark.parametrize("phase", range(6))
@pytest.mark.parametrize(("hertz", "expected"), [(3, []), (3.25, ["general"])])
def test_smooth_waves(hertz, expected, phase):
    levels = [128 + 127 * math.sin(math.tau * hertz * index / 60 + phase) for index in range(100)]
    assert kinds(map(grey, levels), fps=60) == expected


def test_ramps_add_up_and_wiggles_do_not_split_them():
    rise = [100, 112, 108, 124, 120, 136]
    assert luminance(grey(124)) - luminance(grey(108)) < 0.1
    levels = [100] + (rise + rise[::-1]) * 4
    assert kinds(map(grey, levels[:43]), fps=60) == ["general"]
    assert kinds(map(grey, levels[:42]), fps=60) == []


def test_ramped_red():
    fade = [(255, level, level) for level in range(0, 256, 51)]
    assert "red" in kinds((fade + fade[::-1]) * 5, fps=60)


def test_steps_in_one_direction_are_one_transition():
    stairs = [grey(level) for level in (0, 100, 140, 170, 195, 220, 245)]
    assert kinds((stairs + stairs[::-1]) * 3, fps=60) == []


@pytest.mark.parametrize("scattered", [False, True])
def test_area_off_any_grid(scattered):
    places = np.arange(341 * 256)
    if scattered:
        np.random.default_rng(1).shuffle(places)
    mask = np.zeros((401, 643), dtype=bool)
    window = mask[77 : 77 + 256, 131 : 131 + 341]
    window.flat[places[:QUARTER]] = True
    mask[0, 0] = mask[-1, -1] = True
    assert strobe_area(mask) == []
    window.flat[places[QUARTER]] = True
    [episode] = strobe_area(mask)
    assert episode.share == (QUARTER + 1) / (341 * 256)
    assert episode.box == Box(0, 0, 643, 401)
    assert mask[episode.spot[::-1]]


def test_small_frame_is_measured_against_the_whole_window():
    assert strobe_area(np.ones((124, 176), dtype=bool)) == []
    assert len(strobe_area(np.ones((125, 176), dtype=bool))) == 1


@pytest.mark.parametrize(("right", "episodes"), [(341, 1), (342, 0), (700, 0)])
def test_areas_add_up_only_within_a_window(right, episodes):
    mask = np.zeros((200, 700), dtype=bool)
    mask[:, :55] = mask[:, right - 55 : right] = True
    assert len(strobe_area(mask)) == episodes


@pytest.mark.parametrize("lag", range(8))
def test_halves_are_concurrent_in_any_phase(lag):
    def halves(index):
        pixels = frame(grey(index // 4 % 2 * 255))
        pixels[:75, :, :3] = (index + lag) // 4 % 2 * 255
        return pixels

    assert len(watch(map(halves, range(50)))) == 1


def test_halves_that_take_turns_are_not_concurrent():
    top, bottom = frame(WHITE, np.s_[:75]), frame(WHITE, np.s_[75:])
    assert watch([frame(BLACK), top] * 5 + [frame(BLACK)] * 4 + [frame(BLACK), bottom] * 5) == []


def test_trail_of_a_quick_ball_is_not_an_area():
    ys, xs = np.mgrid[:256, :341]
    angles = [math.tau * index / 15 for index in range(15)]
    balls = [
        np.hypot(xs - 170 - 140 * math.cos(a), ys - 128 - 100 * math.sin(a)) < 25 for a in angles
    ]
    assert np.any(balls, axis=0).sum() > QUARTER
    assert watch([frame(WHITE, ball, (341, 256)) for ball in balls] * 8, fps=60) == []


def test_episodes_say_when_where_and_how_fast():
    off, on = frame(BLACK, size=(400, 300)), frame(WHITE, np.s_[30:230, 50:250], (400, 300))
    frames = [off] * 10 + [on, off] * 10 + [off] * 20 + [on, off] * 4
    place, share = (Box(50, 30, 200, 200), (150, 130)), 200 * 200 / (341 * 256)
    assert watch(frames, fps=10) == [
        FlashEpisode("general", Fraction(1), Fraction(29, 10), *place, 5, share),
        FlashEpisode("general", Fraction(5), Fraction(57, 10), *place, 4, share),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_fullest_window_against_every_position(seed):
    mask = np.random.default_rng(seed).random((300, 360)) < 0.3
    sums = [np.count_nonzero(mask[y : y + 256, x : x + 341]) for y in range(45) for x in range(20)]
    assert np.count_nonzero(mask[fullest_window(mask).region]) == max(sums)


def test_light_of_colours_across_the_gamut():
    colours = list(itertools.product([0, 3, 11, 40, 64, 128, 200, 255], repeat=3))
    row = np.array([r | g << 8 | b << 16 for r, g, b in colours], dtype=np.uint32)
    palette = light._ColourCache()
    for _ in ("worked out", "looked up"):
        levels, tints = palette.light_of(row)
        distances = np.sqrt(light._squared_distance(tints, tints[::-1])) / light._CHROMATICITY_UNIT
        expected = list(map(apart, colours, colours[::-1]))
        assert distances == pytest.approx(expected, abs=0.0003)
        expected = list(map(luminance, colours))
        assert levels / light.LUMINANCE_UNIT == pytest.approx(expected, abs=1e-6)
        assert (tints < light._UNSATURATED).tolist() == [red_ratio(c) >= 0.8 for c in colours]


def general_direction(seen, colour):
    levels, level = [luminance(earlier) for earlier in seen], luminance(colour)
    rose = any(level - earlier >= 0.1 and earlier < 0.8 for earlier in levels)
    fell = any(earlier - level >= 0.1 and level < 0.8 for earlier in levels)
    return {"up": rose, "down": fell}


def red_direction(seen, colour):
    ranked = sorted(seen, key=lambda earlier: (red_ratio(earlier) < 0.8, apart(earlier, RED)))
    return {
        "up": red_ratio(colour) >= 0.8 and apart(colour, ranked[-1]) > 0.2,
        "down": red_ratio(ranked[0]) >= 0.8 and apart(colour, ranked[0]) > 0.2,
    }


def reference_transitions(colours, directions):
    seen, last = colours[:1], None
    for colour in colours[1:]:
        ways = [way for way, went in directions(seen, colour).items() if went and way != last]
        seen, last = ([colour], ways[0]) if ways else ([*seen, colour], last)
        yield bool(ways)


@pytest.mark.slow
@pytest.mark.parametrize("changing", [0.15, 1])
def test_transitions_against_a_plain_reference(changing, monkeypatch):
    monkeypatch.setattr(transitions, "_SLAB", 16)
    random = np.random.default_rng(7)
    palette = random.integers(0, 256, (80, 4), dtype=np.uint8)
    palette[:, 1:3] >>= random.integers(0, 3, (80, 1), dtype=np.uint8)
    palette[:10] |= 0xC0
    palette[10:20] >>= 1
    # Distances from red are ranked to 0.001, so keep only one of any that are closer.
    distances = np.array([apart(colour, RED) for colour in palette[:, :3].tolist()])
    palette = palette[~np.tril(abs(distances - distances[:, None]) < 0.001, -1).any(axis=1)]
    clip = random.choice(palette, (60, 70))
    for index in range(1, len(clip)):
        held = random.random(70) >= changing
        clip[index, held] = clip[index - 1, held]
    rows = packed(clip)
    finder = transitions.Transitions(rows[0])
    found = np.array([finder.advance(rows[i], rows[i] != rows[i - 1]) for i in range(1, 60)])
    for kind, directions in enumerate([general_direction, red_direction]):
        histories = clip[..., :3].transpose(1, 0, 2).tolist()
        expected = [list(reference_transitions(colours, directions)) for colours in histories]
        assert np.sum(expected) > 50
        assert found[:, kind].T.tolist() == expected


def test_memory_does_not_grow():
    frames, watcher, used = [frame(BLACK), frame(RED)], FlashDetector(), {}
    tracemalloc.start()
    try:
        for index in range(120):
            watcher.add(Fraction(index, 10), frames[index % 2])
            used[index] = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert used[119] - used[29] < 100_000
