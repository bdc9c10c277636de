"""The meter's report of a long clip, and its JUnit file."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import save_animation, square_frames
from pages import write_page

import verletcli


def open_report(tab, frames):
    verletcli.measure(frames, fps=10, report="report.html")
    tab.goto(Path("report.html").resolve().as_uri())
    kept = tab.locator(".frame").evaluate_all("all => all.map(frame => +frame.dataset.sample)")
    assert tab.evaluate("[...document.images].every(image => image.naturalWidth)")
    return kept


def test_the_scrubber_keeps_a_blink_in_a_long_clip(tab):
    frames = np.zeros((300, 50, 100, 3), dtype=np.uint8)
    frames[201, :, :30] = 255
    kept = open_report(tab, frames)
    assert {0, 201, 202, 299} <= set(kept)
    assert "100 of the 300 samples. Nothing changed" in tab.locator(".dropped").inner_text()
    chart = tab.locator("svg")
    chart.click(position={"x": chart.bounding_box()["width"] * 199.5 / 299, "y": 80})
    assert "area 30.000%" in tab.locator(".reading").inner_text()


def test_a_clip_that_always_moves_is_spread_evenly_and_keeps_its_peak(tab):
    frames = np.zeros((400, 50, 100, 3), dtype=np.uint8)
    frames[::2, :5, :5] = 255
    frames[123:, 10:] = 255
    kept = open_report(tab, frames)
    assert 123 in kept
    assert np.diff(kept).max() <= 8
    assert "399 in which something changed, it leaves out 300" in tab.inner_text(".dropped")


def test_a_short_clip_is_kept_whole(tab):
    assert open_report(tab, square_frames(5)) == [0, 1, 2, 3, 4]
    assert tab.locator(".dropped").count() == 0


def test_the_overview_is_readable_on_a_phone(cli, tab):
    names = ["checkout-spinner.gif", "a" * 90 + ".gif"]
    for name in names:
        save_animation(name, square_frames(), duration=100)
    cli("measure --min-moving 1 --report report.html", *names, "b" * 90 + ".gif", code=2)
    tab.set_viewport_size({"width": 400, "height": 800})
    tab.goto(Path("report.html").resolve().as_uri())
    assert tab.locator("tbody a").first.evaluate("link => link.getClientRects().length") == 1
    assert tab.evaluate("document.documentElement.scrollWidth") == 400


def outcomes(path):
    return [
        (case.get("classname"), case.get("name"), case[0].tag)
        for case in ElementTree.parse(path).iter("testcase")
    ]


def test_junit_has_each_gate_and_each_source_that_could_not_be_measured(cli):
    save_animation("R&D <1>.gif", square_frames(), duration=100)
    cli("measure 'R&D <1>.gif' gone.gif --min-moving 1 --max-area 1 --junit out.xml", code=2)
    assert set(outcomes("out.xml")) == {
        ("R&D <1>.gif", "min_moving", "system-out"),
        ("R&D <1>.gif", "max_area", "failure"),
        ("gone.gif", "measure", "error"),
    }


def test_junit_never_keeps_an_old_pass():
    verletcli.measure(square_frames(), min_moving=1, junit="out.xml")
    assert outcomes("out.xml") == [("frames", "min_moving", "system-out")]
    verletcli.measure(square_frames(), junit="out.xml")
    assert outcomes("out.xml") == [("frames", "measure", "skipped")]
    with pytest.raises(verletcli.VerletError):
        verletcli.measure("gone.gif", min_moving=1, junit="out.xml")
    assert outcomes("out.xml") == [("gone.gif", "measure", "error")]


def test_junit_replaces_neither_a_source_nor_another_output(cli):
    save_animation("a.gif", square_frames(), duration=100)
    assert "is the source" in cli("measure a.gif --junit a.gif", code=2).err
    assert "its own name" in cli("measure a.gif --junit a.html --report a.html", code=2).err


def test_one_ignore_list_serves_a_folder_of_pages(cli, chromium):
    Path("site/deep").mkdir(parents=True)
    write_page("", name="site/index.html")
    write_page("", "box.style.animation = 'slide 3s linear'", name="site/deep/moving.html")
    rows = cli("measure site --frames 2 --ignore @#r1 --json").json
    assert [row["area_pct"] for row in rows] == [0, 0]
    problem = cli("measure site --frames 2 --ignore @#r1 --ignore @#r9", code=2).err
    assert "@#r9" in problem
    assert "@#r1" not in problem
