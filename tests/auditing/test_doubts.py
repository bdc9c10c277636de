"""A pass needs a run that tested something."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import lines
from pages import html, website

import verletcli

pytestmark = [
    pytest.mark.usefixtures("chromium"),
    pytest.mark.filterwarnings("ignore::verletcli.VerletWarning"),
]
SIZE = "200x120"
SLIDE = '<div id="a" style="width: 40px; height: 40px; background: navy; transition: 0.2s"></div>'


def checked(body, only, **options):
    return verletcli.audit(html(body), only=only, size=SIZE, **options).checks[only]


@pytest.mark.parametrize(
    ("body", "option", "doubt"),
    [
        ('text<link rel="stylesheet" href="/css/site.css">', "", "without /css/site.css"),
        ('text<img src="banner.gif">', "", "without /banner.gif"),
        ("text<script>start()</script>", "--allow-errors", "start is not defined"),
        ('<div id="app"></div>', "", "showed nothing"),
    ],
)
def test_a_page_that_did_not_load_whole_is_for_review(cli, body, option, doubt):
    line = f"audit {html(body)} --only reduced-motion --duration 0.2 --size {SIZE}"
    (found,) = cli(f"{line} --json {option}").json
    check = found["checks"]["reduced-motion"]
    assert check["status"] == "review"
    assert [doubt in finding["message"] for finding in check["findings"]] == [True]


def test_a_blocked_request_is_for_review_in_every_check():
    with website() as (host, asked):
        page = html(f'text<script src="http://{host}/carousel.js"></script>')
        for check in verletcli.audit(page, duration=0.2, size=SIZE).checks.values():
            assert check.status == "review"
            assert f"{host}/carousel.js, which only --allow-network" in check.findings[0].message
    assert not asked


def test_a_style_sheet_that_is_answered_with_the_front_page_is_missing():
    html('text<link rel="stylesheet" href="/old.css">')
    with website() as (host, _):
        found = verletcli.audit(f"http://{host}/", only="reduced-motion", duration=0.2, size=SIZE)
    assert "without /old.css" in found.checks["reduced-motion"].findings[0].message


@pytest.mark.parametrize(
    ("script", "doubt"),
    [
        ("setInterval(next, 20000)", "every 20 s is still due, and has not run yet"),
        ("const go = () => setTimeout(() => (next(), go()), 9000); go()", "every 9 s"),
        (
            "(async () => { for (;;) { await new Promise(r => setTimeout(r, 8000)); next() } })()",
            "every 8 s",
        ),
        ("setInterval(() => {}, 500)", "every 0.5 s is still due"),
        ("setTimeout(() => setTimeout(next, 9000), 9000)", None),
        ("setTimeout(() => { location = '/out.html'; fail() }, 60000)", None),
        ("const poll = setInterval(() => clearInterval(poll), 500)", None),
    ],
)
def test_a_timer_that_would_go_on_repeating_is_for_review(script, doubt):
    body = f"{SLIDE}<script>const next = () => (a.style.translate = '99px'); {script}</script>"
    check = checked(body, "endless", duration=5.2)
    assert check.status == ("review" if doubt else "pass")
    assert [doubt in finding.message for finding in check.findings] == [True] * bool(doubt)


def test_a_timer_that_has_yet_to_run_leaves_reduced_motion_in_doubt():
    body = SLIDE + "<script>setInterval(() => (a.style.translate = '99px'), 3000)</script>"
    assert checked(body, "reduced-motion", duration=1).status == "review"


def test_ignoring_what_a_timer_moves_allows_the_timer():
    body = SLIDE + "<script>let n = 0; setInterval(() => (a.style.scale = ++n), 2000)</script>"
    assert checked(body, "endless", duration=5.2, ignore="@#a").status == "pass"


@pytest.mark.parametrize(
    "script",
    ["setInterval(update, 4000)", "for (const delay of [500, 1500]) setTimeout(update, delay)"],
)
def test_updating_content_gets_no_five_seconds(script):
    update = "const update = () => (score.textContent += '0')"
    check = checked(f'<p id="score">1<script>{update}; {script}</script>', "endless", duration=5.2)
    assert (check.status, [finding.element for finding in check.findings]) == ("review", ["#score"])
    assert check.message.startswith("content updates by itself")


def test_the_first_input_waits_until_transitions_are_turned_on():
    body = f"""<style>.loading * {{ transition: none !important }}</style>{SLIDE}<script>
        document.body.className = "loading"; setTimeout(() => (document.body.className = ""), 500);
        onkeydown = () => (a.style.translate = "99px")</script>"""
    check = checked(body, "reduced-motion", script=lines("press k"), duration=0.1)
    assert check.status == "fail"


def test_fail_on_review_the_totals_and_junit(cli):
    html("still", "a.html")
    html('text<img src="gone.png">', "b <&>.html")
    line = "audit a.html 'b <&>.html' --only reduced-motion --duration 0.2 --junit out.xml"
    line += f" --size {SIZE} --jobs 1"

    def outcomes():
        cases = ElementTree.parse("out.xml").iter("testcase")
        return {case.get("classname"): [child.tag for child in case] for case in cases}

    assert cli(line).out.splitlines()[-1] == "checks of 2 sources: 1 pass, 1 review, 0 fail"
    assert outcomes() == {"a.html": ["system-out"], "b <&>.html": ["skipped"]}
    strict = cli(f"{line} --fail-on review --json", code=1).json
    assert [found["ok"] for found in strict] == [True, False]
    assert outcomes()["b <&>.html"] == ["failure"]
    Path("a.html").unlink()
    assert cli(line, code=2).out.endswith("; 1 could not be audited\n")
    assert outcomes()["a.html"] == ["error"]
    assert "takes 'fail' or 'review'" in cli("audit rope --fail-on pass", code=2).err
