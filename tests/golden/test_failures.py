"""What a failed check leaves to look at."""

from pathlib import Path

import numpy as np
import pytest
from helpers import edit, picture, save_animation, square_frames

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
