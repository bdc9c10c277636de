import csv
from pathlib import Path

import numpy as np
import pytest
from helpers import SMALL, picture, save_animation, save_folder, square_frames
from PIL import Image

import verletcli
from verletcli import VerletError


def figures(found):
    return found.area_pct, found.intensity, found.moving_gaps, found.gaps


def worked_example():
    """100 pixels. Five change by 100; nothing; those five by 17 and one by 40; ten by 16."""
    frames = np.zeros((5, 10, 10, 3), dtype=np.uint8)
    frames[1:, 0, :5] = (100, 30, 0)
    frames[3:, 0, :5, 1] = 13
    frames[3:, 4, 7, 2] = 40
    frames[4, 9] = 16
    return frames


def test_a_worked_example():
    found = verletcli.measure(worked_example())
    assert figures(found) == (6, (500 + 85 + 40) / 11, 2, 4)
    gaps = [(gap.t, gap.area_pct, gap.intensity) for gap in found.per_gap]
    assert gaps == [(1, 5, 100), (2, 0, 0), (3, 6, 125 / 6), (4, 0, 0)]
    assert (found.motion_box, found.still_after, found.unit) == ((0, 0, 8, 5), 3, "frames")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"threshold": 15}, (16, 785 / 21, 3, 4)),
        ({"threshold": 100}, (0, 0, 0, 4)),
        ({"noise": 5}, (6, 625 / 11, 1, 4)),
        ({"frames": 2}, (5, 100, 1, 1)),
        ({"ignore": ["0,0,3,1", (3, 0, 99, 1)]}, (1, 40, 1, 4)),
        ({"crop": "5,0,5,5"}, (4, 40, 1, 4)),
        ({"crop": "4,0,5,5", "ignore": ["7,4,1,1"]}, (4, 58.5, 2, 4)),
        ({"fps": 20}, (6, 625 / 11, 2, 2)),
    ],
)
def test_its_options(options, expected):
    assert figures(verletcli.measure(worked_example(), **options)) == expected


def test_the_motion_box_is_in_the_uncropped_frame():
    assert verletcli.measure(worked_example(), crop="5,2,5,5").motion_box == (7, 4, 1, 1)


def test_transparency_is_flattened_onto_the_background():
    frames = np.zeros((2, 2, 2, 4), dtype=np.uint8)
    frames[0, 0, 0] = (9, 99, 9, 0)
    frames[1, 1, 1] = (0, 0, 0, 255)
    assert figures(verletcli.measure(frames)) == (25, 255, 1, 1)
    assert figures(verletcli.measure(frames, background="black")) == (0, 0, 0, 1)


def test_transparency_counts_on_a_transparent_background():
    frames = np.zeros((2, 2, 2, 4), dtype=np.uint8)
    frames[1] = [[(255, 255, 255, 255), (0, 0, 0, 101)], [(99, 99, 99, 0), (255, 0, 0, 16)]]
    assert figures(verletcli.measure(frames, background="transparent")) == (50, 178, 1, 1)


def test_a_glob_of_animations_is_several_sources_and_one_of_stills_is_one(cli):
    for name in ("a.gif", "b.gif"):
        save_animation(name, square_frames(), duration=100)
    save_folder("stills", square_frames(), "{}.gif")
    found = cli("measure *.gif stills/*.gif --json").json
    assert [one["source"] for one in found] == ["a.gif", "b.gif", "stills/*.gif"]


def test_any_iterable_of_frames():
    def one_buffer():
        buffer = np.zeros((50, 100), dtype=np.uint8)
        for pixels in square_frames():
            buffer[:] = pixels[..., 0]
            yield buffer

    for frames in (one_buffer(), map(Image.fromarray, square_frames()), list(square_frames())):
        assert figures(verletcli.measure(frames)) == (8, 255, 3, 3)


@pytest.mark.parametrize(
    ("frames", "problem"),
    [([], "two frames"), (np.zeros((2, 4, 4)), "uint8"),
     ([np.zeros((n, 4), np.uint8) for n in (3, 4)], "one size")],
)  # fmt: skip
def test_frames_that_cannot_be_measured(frames, problem):
    with pytest.raises(VerletError, match=problem):
        verletcli.measure(frames)


@pytest.fixture
def square():
    """Frames at 0, 0.1, 0.5 and 0.6 s, ending at 1 s."""
    return save_animation("square.gif", square_frames(), duration=[100, 400, 100, 400])


def test_a_file_is_sampled_by_time(cli, square):
    assert cli("measure square.gif --where").out == (
        "square.gif: area 8.000%, intensity 255.0, moving gaps 3/9 (0 to 0.9 s)\n"
        "  motion within 0,20,40,10; still after 0.6 s\n"
    )
    assert "moving gaps 3/3 (0 to 0.6 s)" in cli("measure square.gif --every-frame").out
    assert (
        "moving gaps 1/2 (0.1 to 0.5 s)"
        in cli("measure square.gif --start .1 --duration .4 --gap 200ms").out
    )
    assert "lasts 1 s, and 2.3 is past its end" in cli("measure square.gif --frames 24", code=2).err


def test_motion_that_the_samples_miss_gets_a_warning(cli):
    save_animation("blink.gif", square_frames(2)[[0, 1] * 5], duration=50)
    outcome = cli("measure blink.gif")
    assert "moving gaps 0/4" in outcome.out
    assert "only between the samples" in outcome.err


def test_a_folder_has_no_timing_until_it_is_given_a_rate(cli):
    save_folder("frames", square_frames(7))
    assert "6/6 (frames 0 to 6)" in cli("measure frames").out
    assert "2/2 (0 to 0.2 s)" in cli("measure frames --fps 30").out
    assert "--fps" in cli("measure frames --gap 0.2", code=2).err


def test_json(cli):
    (found,) = cli("measure rope --json", *SMALL).json
    sizes = [found[key] for key in ("source", "width", "height", "frames", "gaps", "threshold")]
    assert sizes == ["rope", 160, 100, 24, 23, 16]
    assert found["moving_gaps"] == 23
    assert found["area_pct"] > max(gap["area_pct"] for gap in found["per_gap"]) > 0
    assert found["per_gap"][2].keys() == {"t", "area_pct", "intensity"}
    assert found["per_gap"][2]["t"] == 0.3


def test_the_pointer_is_hidden_unless_it_is_asked_for(cli):
    Path("wave").write_text("move 0 0\nmove 200 0 over 2s")
    cli("measure rope --reduced-motion --script wave --max-area 0", *SMALL)
    cli("measure rope --reduced-motion --script wave --max-area 0 --pointer", *SMALL, code=1)


@pytest.mark.parametrize(
    ("gate", "code"),
    [("--min-area 8", 0), ("--min-area 8.001", 1), ("--max-area 8", 0), ("--max-area 7.9", 1),
     ("--min-moving 3", 0), ("--min-moving 4", 1), ("--max-moving 3", 0), ("--max-moving 0", 1)],
)  # fmt: skip
def test_gates(cli, square, gate, code):
    outcome = cli(f"measure square.gif {gate}", code=code)
    assert "area 8.000%" in outcome.out
    assert (gate in outcome.err) == bool(code)


def test_one_bad_file_does_not_lose_the_others(cli, square):
    Path("empty.gif").touch()
    outcome = cli("measure square.gif empty.gif square.gif --json --report r.html", code=2)
    assert [found["area_pct"] for found in outcome.json] == [8, 8]
    assert outcome.err == "verletcli: empty.gif is empty\n"
    assert "empty.gif is empty" in Path("r.html").read_text()


def test_csv_keeps_names_as_text(cli, square):
    Path(square).rename('=1+1,"a".gif')
    (row,) = csv.DictReader(cli("measure --csv", '=1+1,"a".gif').out.splitlines())
    assert (row["source"], row["area_pct"], row["motion_width"]) == ('\'=1+1,"a".gif', "8.0", "40")


def test_all_with_the_articles_figures(cli):
    rows = cli("measure --all --reference --json --frames 2 --size 64x40").json
    assert len(rows) == 13
    assert (rows[0]["reference"]["area_pct"], rows[-1]["reference"]) == (10.067, None)
    assert "article: area 12.262%" in cli("measure domino --reference --frames 2").out


def test_the_heatmap_is_hottest_where_most_gaps_changed(cli, square):
    cli("measure square.gif --heatmap heat.png")
    once, twice, never = picture("heat.png")[25, [5, 15, 60]].astype(int)
    assert twice.sum() > once.sum() > never.sum()
    assert len(set(never)) == 1


def test_the_report_in_a_browser(cli, square, tab):
    name = "<img src=x onerror=alert(1)>.gif"
    save_animation(name, square_frames(2), duration=100)
    cli("measure square.gif --report report.html", name)
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(Path("report.html").resolve().as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [tab.url]
    names = tab.locator("tbody td:first-child")
    assert names.all_inner_texts() == ["square.gif", name]
    tab.get_by_role("button", name="Area").click()
    assert names.all_inner_texts() == [name, "square.gif"]
    tab.get_by_role("button", name="Area").click()
    assert names.all_inner_texts() == ["square.gif", name]
    clip = tab.locator("#clip-0")
    before = clip.locator(".stage").screenshot()
    clip.locator(".scrubber").fill("5")
    assert clip.locator("output").inner_text() == "0.5 s"
    assert "area 4.000%" in clip.locator(".reading").inner_text()
    assert clip.locator(".stage").screenshot() != before
