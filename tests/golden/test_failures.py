"""What a failed check leaves to look at."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import edit, picture, save_animation, snapshot, square_frames

import verletcli

ROLES = ("expected", "actual", "difference")


@pytest.fixture
def clip(cli):
    save_animation("clip.apng", square_frames(8), duration=100)
    cli("golden add clip clip.apng")


def redden(*samples):
    frames = square_frames(8)
    frames[list(samples), :10] = (255, 0, 0)
    save_animation("clip.apng", frames, duration=100)


def shown(sample):
    return [picture(f"golden-failures/clip--sample-{sample:03d}-{role}.png") for role in ROLES]


def test_any_sample_has_all_three_pictures(cli, clip):
    redden(3)
    cli("golden check", code=1)
    expected, actual, change = shown(3)
    assert np.array_equal(expected, square_frames(8)[3])
    assert actual[0, 0].tolist() == [255, 0, 0]
    assert change[5, 50].max() > 200 > 40 > change[40, 50].max()


def test_so_has_a_failure_with_the_same_frames(cli, clip):
    edit("golden/cases.toml", '.apng"', '.apng"\nthreshold = 3')
    assert "the frames are the same" in cli("golden check", code=1).out
    assert np.array_equal(*shown(0)[:2])


@pytest.mark.parametrize("tolerance", ["", "tolerance = { difference = 200, percent = 90 }"])
def test_another_size_is_named_and_shown(cli, clip, tolerance):
    edit("golden/cases.toml", '.apng"', f'.apng"\n{tolerance}')
    save_animation("clip.apng", square_frames(8)[:, :40], duration=100)
    assert "the size changed from 100x50 to 100x40" in cli("golden check", code=1).out
    assert [len(pixels) for pixels in shown(0)] == [50, 40, 50]


@pytest.mark.parametrize("folder", ["clip.apng", "clip.apng/inside", "loop", "site"])
def test_verdicts_come_even_if_they_cannot_be_shown(cli, clip, folder):
    Path("loop").symlink_to("loop")
    Path("site").mkdir()
    Path("site/index.html").write_text("mine")
    redden(3)
    outcome = cli("golden check --artifacts", folder, code=1)
    assert outcome.out.startswith("clip: FAILED")
    assert "cannot be shown" in outcome.err
    assert Path("site/index.html").read_text() == "mine"


def test_the_page_in_a_browser(cli, clip, tab):
    cli("golden add 'second + é' clip.apng --tolerance 8,1")
    redden(3, 5)
    cli("golden check", code=1)
    tab.goto(Path("golden-failures/index.html").resolve().as_uri())
    assert tab.locator("nav .name").all_inner_texts() == ["clip", "second + é"]
    tab.locator("nav a").last.click()
    case = tab.locator(":target")
    assert case.locator("output").inner_text() == "0.3 s"
    assert case.locator(".differs").count() == 2
    tab.wait_for_function("[...document.images].every(image => image.naturalWidth === 100)")

    def top_row(share):
        case.locator(".slider").fill(str(share))
        case.locator(".wipe").screenshot(path="shot.png")
        row = picture("shot.png")[15]
        return [row[len(row) * fifth // 5].tolist() for fifth in (1, 4)]

    black, red = [0, 0, 0], [255, 0, 0]
    assert [top_row(share) for share in (0, 50, 100)] == [[red, red], [black, red], [black, black]]
    case.locator(".scrubber").fill("4")
    assert case.locator(".state").inner_text() == "this frame passes"
    case.get_by_role("button", name="Play").click()
    tab.wait_for_function("document.querySelector(':target output').value !== '0.4 s'")


def open_failures(tab):
    tab.goto(Path("golden-failures/index.html").resolve().as_uri())


@pytest.mark.parametrize(
    ("count", "opens_at", "state", "marks"),
    [(5, "0.5 s", "the clip ended early", 3), (9, "0.8 s", "the clip outlasts its baseline", 1)],
)
def test_the_page_opens_where_a_clip_ends(cli, clip, tab, count, opens_at, state, marks):
    save_animation("clip.apng", square_frames(count), duration=100)
    assert f"there are {count} samples, not 8" in cli("golden check", code=1).out
    open_failures(tab)
    assert tab.locator("output").inner_text() == opens_at
    assert tab.locator(".state").inner_text() == state
    assert tab.locator(".differs").count() == marks


def test_every_differing_frame_of_a_long_clip_is_reached(cli, tab):
    frames = np.concatenate([square_frames(4)] * 50)
    save_animation("clip.apng", frames, duration=100)
    cli("golden add clip clip.apng")
    frames[[7, 101, 102, 199], :10] = (255, 0, 0)
    save_animation("clip.apng", frames, duration=100)
    cli("golden check", code=1)
    open_failures(tab)
    assert tab.locator(".differs").count() == 4
    for time in ("10.1 s", "10.2 s", "19.9 s", "0.7 s"):
        tab.get_by_role("button", name="Next difference").click()
        assert tab.locator("output").inner_text() == time
        file = tab.locator("img[data-role=actual]").get_attribute("src")
        assert picture(f"golden-failures/{file}")[0, 0].tolist() == [255, 0, 0]


def test_a_case_that_cannot_run_is_listed(cli, clip, tab):
    edit("golden/cases.toml", "clip.apng", "<gone>.apng")
    assert "update" not in cli("golden check", code=2).out
    open_failures(tab)
    assert "<gone>.apng: there is no such file" in tab.locator(".errors").inner_text()


@pytest.mark.parametrize("also_differs", [False, True])
def test_a_failed_gate_gets_no_advice_to_update(cli, clip, also_differs):
    edit("golden/cases.toml", '.apng"', '.apng"\nmin_moving = 9')
    if also_differs:
        redden(3)
    assert "update" not in cli("golden check", code=1).out
    assert "If this change is right" not in Path("golden-failures/index.html").read_text()


def test_a_pass_removes_the_old_page_and_nothing_else(cli, clip):
    for others in ([], ["notes.txt"]):
        redden(3)
        cli("golden check", code=1)
        for name in others:
            Path("golden-failures", name).touch()
        redden()
        cli("golden check")
        assert [file.name for file in Path().glob("golden-failures/*")] == others
    Path("golden-failures/index.html").write_text("mine")
    cli("golden check")
    assert Path("golden-failures/index.html").read_text() == "mine"


def test_checking_one_case_keeps_the_failures_of_the_others(cli, clip, tab):
    cli("golden add second clip.apng")
    cli("golden add same clip.apng --crop 0,20,100,30")
    redden(3)
    cli("golden check", code=1)
    cli("golden check same")
    cli("golden check second", code=1)

    def listed():
        open_failures(tab)
        tab.wait_for_function("[...document.images].every(image => image.naturalWidth === 100)")
        return tab.locator("nav .name").all_inner_texts()

    assert listed() == ["clip", "second"]
    cli("golden update clip")
    cli("golden check clip")
    assert listed() == ["second"]
    assert not list(Path("golden-failures").glob("clip--*"))
    cli("golden update second")
    cli("golden check second")
    assert not Path("golden-failures").exists()


@pytest.mark.parametrize("name", ["振" * 85, "é" * 100, "a--sample-001-b"])
def test_any_name_that_can_be_added_can_fail_and_be_shown(cli, clip, name):
    names = [name, name[:-1] + "x"]
    for each in names:
        cli("golden add", each, "clip.apng")
    redden(3)
    assert cli("golden check", *names, code=1).err == ""
    assert len(list(Path("golden-failures").glob("*-003-difference.png"))) == 2
    with pytest.raises(AssertionError, match=r"index\.html"):
        verletcli.assert_golden(name)
    assert "too long" in cli("golden add", "振" * 86, "clip.apng", code=2).err


def test_junit_has_a_test_for_each_case(cli, clip):
    cli("golden add same clip.apng --crop 0,20,100,30")
    edit("golden/cases.toml", "[cases.same]", '[cases.gone]\nsource = "a&b.gif"\n[cases.same]')
    redden(3)
    cli("golden check --junit out.xml", code=2)
    cases = {case.get("name"): case for case in ElementTree.parse("out.xml").iter("testcase")}
    tags = {name: [child.tag for child in case] for name, case in cases.items()}
    assert tags == {"clip": ["failure"], "gone": ["error"], "same": []}
    assert "1 of 8 frames differ" in cases["clip"][0].get("message")
    assert float(cases["clip"].get("time")) > 0
    assert "a&b.gif" in cases["gone"][0].text
    before = snapshot(".")
    for taken in ("golden/cases.toml", "golden/same/record.json", "clip.apng"):
        assert "or another input" in cli("golden check --junit", taken, code=2).err
    assert snapshot(".") == before


@pytest.mark.parametrize(
    ("tolerance", "worst", "box"),
    [("", "0.6 s", [0, 4, 100, 46]), ("--tolerance 8,0", "0.5 s", [70, 4, 6, 8])],
)
def test_a_small_difference_is_outlined_and_the_worst_frame_is_linked(
    cli, tab, tolerance, worst, box
):
    frames = square_frames(8)
    save_animation("clip.apng", frames, duration=100)
    cli(f"golden add clip clip.apng {tolerance}")
    frames[2, 5, 71], frames[5, 4:12, 70:76], frames[6, 40:] = 20, 255, 3
    save_animation("clip.apng", frames, duration=100)
    assert f"%, at {worst}\n" in cli("golden check", code=1).out
    open_failures(tab)

    def outlined():
        for stage in tab.locator(".stage").all():
            whole, part = stage.bounding_box(), stage.locator(".outline").bounding_box()
            sides = part["x"] - whole["x"], part["y"] - whole["y"], part["width"], part["height"]
            yield [round(100 * side / whole["width"]) for side in sides]

    assert [*outlined()] == [box] * 2
    tab.get_by_role("link", name=f"Worst frame, at {worst}").click()
    assert tab.locator("output").inner_text() == worst
    tab.locator(".scrubber").fill("0")
    assert tab.locator(".outline:visible").count() == 0


def test_a_missing_style_sheet_is_told_of_everywhere(cli, tab):
    Path("site").mkdir()
    Path("shared.css").write_text("p { color: red }")
    Path("site/a.html").write_text('<link rel="stylesheet" href="../shared.css"><p>Hello')
    quick = "site/a.html --frames 2 --size 200x100 --json"
    added = cli(f"golden add bare {quick}")
    (warning,) = added.json[0]["warnings"]
    assert warning.startswith("site/a.html: not found: /shared.css; a baseline does not guard")
    assert "--root" in warning
    assert added.err == f"verletcli: warning: {warning}\n"
    assert cli(f"golden add whole {quick} --root .").json[0]["warnings"] == []
    for file, old, new, status in (
        ("shared.css", "red", "blue", "passed"),
        ("site/a.html", "Hello", "Bye", "failed"),
    ):
        edit(file, old, new)
        bare, whole = cli("golden check --json --junit out.xml --jobs 2", code=1).json
        assert (bare["status"], bare["warnings"]) == (status, [warning])
        assert (whole["status"], whole["warnings"]) == ("failed", [])
        assert warning in ElementTree.parse("out.xml").find(".//testcase[@name='bare']")[0].text
        open_failures(tab)
        assert tab.locator(".warning").all_inner_texts() == [f"Warning: {warning}"]
