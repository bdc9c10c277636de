import json
import os
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, frame, lines, process, processes_in
from pages import MOVERS, places, website, write_page

import verletcli
from verletcli.browser.network import serving

EXAMPLES = ROOT / "examples"

pytestmark = pytest.mark.usefixtures("chromium")


@pytest.mark.parametrize("mover", ["css", "frames", "interval"])
def test_a_square_at_a_known_speed(mover):
    found = verletcli.measure(write_page(MOVERS[mover]), where=False)
    # It sweeps 20 by 20 + 230 pixels, and each gap uncovers and covers 20 by 10.
    assert (found.area_pct, found.intensity, found.moving_gaps) == (100 * 5000 / 256_000, 255, 23)
    assert {gap.area_pct for gap in found.per_gap} == {100 * 400 / 256_000}


def test_every_clock_keeps_the_same_time():
    clip = verletcli.Clip(write_page(*MOVERS.values()), fps=2, duration=2.5)
    for index, pixels in enumerate(clip):
        assert dict(zip(MOVERS, places(pixels, len(MOVERS)), strict=True)) == dict.fromkeys(
            MOVERS, 50 * index
        )


@pytest.mark.own_browser
def test_five_runs_agree_while_the_machine_is_busy():
    page = write_page(*MOVERS.values(), "setInterval(() => at(Math.random() * 600), 30)")
    options = {"fps": 7, "duration": 0.6}
    first = np.array(list(verletcli.Clip(page, **options)))
    hog = [sys.executable, "-c", "import time\nwhile time.process_time() < 60: pass"]
    hogs = [subprocess.Popen(hog) for _ in range(2)]
    try:
        for _ in range(4):
            assert np.array_equal(list(verletcli.Clip(page, **options)), first)
    finally:
        for running in hogs:
            running.kill()
            running.wait()
    assert not np.array_equal(frame(page, "1/7", seed=1), first[1])


def test_animations_that_start_in_mid_run_end_on_time():
    page = write_page(
        """setTimeout(() => { box.style.transition = 'opacity .2s'; box.style.opacity = .9 }, 300);
        box.ontransitionend = (event) => at(event.timeStamp / 10)""",
        """setTimeout(() => box.style.animation = 'slide 0.1s 3', 100);
        box.onanimationend = () => at(performance.now() / 10)""",
        "box.animate({opacity: 0.9}, 600).finished.then(() => at(performance.now() / 10))",
        """box.style.animation = 'slide 3s linear';
        setTimeout(() => box.style.animationPlayState = 'paused', 200)""",
        "fetch('x.json').then(r => r.json()).then(x => at(x + performance.now()))",
        "onload = () => at(document.images[0].naturalWidth)",
        extra='<img src="wide.svg" hidden>',
    )
    Path("x.json").write_text("77")
    Path("wide.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="88" height="1"/>')
    assert places(frame(page, 1), 6) == [50, 40, 60, 20, 77, 88]


def test_a_scripted_drag_moves_a_canvas_rope(cli):
    rope = EXAMPLES / "rope.html"
    cli("measure --max-area 0 --frames 4", rope)
    cli("measure --min-moving 20 --min-area 5 --script", EXAMPLES / "drag.pointer", rope)


def test_input_is_real_and_a_handle_is_a_selector():
    page = write_page(
        "at(200); box.onclick = (event) => event.isTrusted && at(event.timeStamp / 10)",
        "at(400)",
        extra="<style>#r1:hover { translate: 410px 0 !important }</style>",
    )
    script = lines(
        "wait 0.5s", "move @#r0", "click", "wait 0.1s", 'move @"body > #r1"', "move by 5 0"
    )
    hidden, shown = (frame(page, 1, script=script, pointer=pointer) for pointer in (False, True))
    assert places(hidden, 2) == [48, 410]
    assert (
        (hidden != shown).any(axis=2)[38:62, 412:430].sum()
        == (hidden != shown).any(axis=2).sum()
        > 50
    )


def test_a_view_transition_runs_on_the_clock():
    page = write_page("setTimeout(() => document.startViewTransition(() => at(200)), 300)")
    for _ in range(3):
        found = verletcli.measure(page, frames=8, threshold=0, size="240x40", where=False)
        assert [gap.t for gap in found.per_gap if gap.area_pct] == [0.4, 0.5, 0.6]


def test_a_pages_name_may_have_a_query():
    write_page("at(+location.search.slice(1) + +location.hash.slice(1))")
    assert places(frame("page.html?30#4"), 1) == [34]
    assert places(frame(Path("page.html").resolve().as_uri() + "?7"), 1) == [7]


def test_what_a_run_cannot_follow_is_said(cli):
    extra = (
        '<a href="next.html" style="position: absolute; top: 99px">go</a><iframe sandbox></iframe>'
    )
    write_page("at(900)", extra=extra)
    for handle, problem in (("#r0", "outside the viewport"), ("a", "went to /next.html")):
        Path("click").write_text(f"move @{handle}\nclick")
        said = cli("measure page.html --script click", code=2).err
        assert problem in said
        assert "cannot step <iframe" in said


def test_reduced_motion(cli):
    check = "measure --reduced-motion --max-area 0 --frames 4"
    cli(check, EXAMPLES / "loader.html")
    cli(check, write_page(MOVERS["css"]), code=1)


def test_a_selector_captures_one_element(cli):
    page = write_page(
        "", extra='<p style="margin: 900px 7px; width: 33px; height: 11px; background: red">'
    )
    pixels = frame(page, selector="p", duration=0.1)
    assert pixels.shape == (11, 33, 3)
    assert (pixels == (255, 0, 0)).all()
    assert "matches nothing" in cli("measure page.html --selector nav --frames 2", code=2).err


@pytest.mark.own_browser
def test_other_hosts_are_blocked_and_listed_unless_they_are_allowed(cli):
    with website() as (host, asked):
        write_page(
            f"fetch('http://{host}/data').catch(() => 0); new WebSocket('ws://{host}/socket')"
        )
        warning = cli("measure page.html --frames 3").err
        assert asked == []
        assert f"http://{host}/data, ws://{host}/socket" in warning
        assert cli("measure page.html --frames 3 --allow-network").err == ""
        assert "/data" in asked


def test_a_url_is_a_source(cli):
    write_page(MOVERS["css"])
    with website() as (host, _):
        cli(f"measure http://{host}/demo --frames 3 --min-moving 2")
        assert "404" in cli(f"measure http://{host}/gone", code=2).err


def test_modules_and_relative_files_load_from_the_root(cli):
    Path("site/é pages").mkdir(parents=True)
    Path("site/shared.mjs").write_text("export default 123")
    module = "<script type=module>import x from '../shared.mjs'; r0.style.left = x + 'px'</script>"
    page = write_page("", name="site/é pages/a #1.html", extra=module)
    assert places(frame(page, root="site"), 1) == [123]
    assert "script /shared.mjs is missing" in cli("measure", page, code=2).err


@pytest.mark.skipif(os.name != "posix", reason="this needs symbolic links")
def test_nothing_outside_the_folder_is_served():
    Path("site").mkdir()
    Path("secret.txt").write_text("secret")
    Path("site/in.txt").write_text("in")
    Path("site/link.txt").symlink_to(Path("secret.txt").resolve())
    outside = [
        "/../secret.txt",
        "/%2e%2e/secret.txt",
        "/link.txt",
        f"/{Path('secret.txt').resolve()}",
        "/%00",
    ]
    with serving(Path("site").resolve(), set()) as address:

        def status(target, **headers):
            connection = HTTPConnection(address)
            connection.request("GET", target, headers=headers)
            return connection.getresponse().status

        assert status("/in.txt") == 200
        assert [status(target) for target in outside] == [404] * 5
        assert status("/in.txt", Host="another.invalid") == 404


@pytest.mark.parametrize(
    "crash",
    ["boom()", "setTimeout(() => boom(), 150)", "requestAnimationFrame(async () => boom())"],
)
def test_a_crashed_page_cannot_pass_for_a_still_one(cli, crash):
    write_page(crash)
    assert "boom is not defined" in cli("measure page.html --frames 3 --max-area 0", code=2).err


@pytest.mark.parametrize("crash", ["() => boom()", "async () => boom()"])
def test_an_error_is_reported_at_the_time_of_its_step(cli, crash):
    write_page(f"setTimeout({crash}, 300)")
    assert "had an error at 0.3 s" in cli("measure page.html --frames 5", code=2).err


def test_errors_can_be_allowed(cli):
    write_page("boom()", MOVERS["css"])
    assert (
        "boom is not defined"
        in cli("measure page.html --frames 3 --min-moving 2 --allow-errors").err
    )


@pytest.mark.skipif(sys.platform != "linux", reason="this reads /proc")
@pytest.mark.own_browser
def test_a_page_that_hangs_times_out_and_leaves_no_browser(tmp_path):
    write_page("setTimeout(() => { for (;;); }, 150)")
    result = process("measure", "page.html", "--timeout", 6, MARK=str(tmp_path))
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert "timed out" in result.stderr

    assert not processes_in(tmp_path)


def test_with_no_browser_the_message_says_how_to_get_one(tmp_path):
    write_page("")
    bare = {"PATH": "", "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path), "VERLETCLI_BROWSER": ""}
    finished = process("measure", "page.html", **bare)
    if finished.returncode == 0:
        pytest.skip("an installed Chrome or Edge is found whatever the PATH")
    assert "playwright install chromium" in finished.stderr


def test_a_page_as_a_golden_names_another_browser(cli):
    write_page(MOVERS["css"])
    cli("golden add page page.html --frames 3 --size 80x30")
    cli("golden check")
    file = Path("golden/page/record.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"tools": {"Chromium": "99.0"}}))
    write_page("")
    assert "made by Chromium 99.0" in cli("golden check", code=1).out
