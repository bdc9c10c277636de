"""Audits of pages. To be quick, each holds many cases, and the findings say which failed."""

import pytest
from helpers import lines, save_animation, square_frames
from pages import html

import verletcli

pytestmark = pytest.mark.usefixtures("chromium")
STYLE = """<style>div { width: 30px; height: 12px; background: #25e }
@keyframes spin { to { rotate: 360deg } } @keyframes fade { from { opacity: 0 } }
@keyframes grow { to { width: 90px } } @keyframes tint { to { background: red } }
@keyframes shift { to { background-position: 40px } } @keyframes blink { 50% { opacity: 0 } }
</style><script>const eachFrame = (f) => requestAnimationFrame((t) => (f(t), eachFrame(f)))</script>
"""


def reduced(body, **options):
    options = {"duration": 1, "size": "350x400"} | options
    found = verletcli.audit(html(STYLE + body), only="reduced-motion", **options)
    return found.checks["reduced-motion"]


def statuses(check):
    return {finding.element: finding.status for finding in check.findings}


def test_whatever_moves_turns_or_changes_size_fails_and_is_named():
    check = reduced("""
        <div id="spin" style="animation: spin 1s infinite"><b>carried</b></div>
        <div id="grow" style="animation: grow 1s infinite"></div>
        <div id="ticks" style="animation: spin 1s steps(8) infinite"></div>
        <div id="stripes" style="animation: shift 1s infinite;
          background: linear-gradient(90deg, red, blue)"></div>
        <section style="height: 0; overflow: hidden">
          <div id="escaped" style="position: absolute; animation: spin 1s"></div></section>
        <div id="pseudo"></div>
        <style>#pseudo::after { content: "x"; display: block; animation: spin 1s infinite }
          #variable { translate: var(--x) }</style>
        <div id="script" style="position: relative"></div><div id="variable"></div>
        <div id="ticker" style="overflow: hidden; white-space: nowrap">a very long line</div>
        <p id="host"></p>
        <svg height="30"><g><circle id="smil" cy="9" r="9"><animate attributeName="cx" to="99"
          dur="2s"/></circle></g><path id="path" stroke="red"/></svg>
        <iframe id="frame" height="40" srcdoc="<p id=in>x<script>
          document.all.in.animate({translate: '99px'}, 9000)</script>"></iframe>
        <script>
        host.attachShadow({mode: "closed"}).appendChild(document.createElement("hr"))
          .animate({scale: 0.2}, 2000);
        eachFrame((t) => {
          script.style.left = t / 20 + "px";
          document.body.style.setProperty("--x", t / 20 + "px");
          ticker.scrollLeft = t / 20;
          path.setAttribute("d", `M0 20h${t / 9}`);
        })</script>""")
    movers = "#spin #grow #ticks #stripes #pseudo::after #script #variable #ticker #smil #path"
    expected = [*movers.split(), "#escaped", "#host >>> hr", "#frame >>> #in"]
    assert statuses(check) == dict.fromkeys(expected, "fail")


def test_blurring_and_sliding_by_padding_are_motion():
    check = reduced("""<style>p { margin: 0; animation: 1s infinite alternate }
        @keyframes haze { to { filter: brightness(2) blur(6px) } }
        @keyframes frost { to { backdrop-filter: blur(6px) } }
        @keyframes glow { to { filter: brightness(2) } }
        @keyframes push { to { padding-left: 90px } } @keyframes room { to { padding-right: 90px } }
        @keyframes edge { to { border-left-width: 90px } }</style>
        <p id="haze" style="animation-name: haze">a<p id="frost" style="animation-name: frost">a
        <p style="animation-name: glow">a<p id="push" style="animation-name: push">a
        <p id="edge" style="animation-name: edge; border: 0 solid #0000">a
        <p style="animation-name: room">a""")
    assert statuses(check) == dict.fromkeys(["#haze", "#frost", "#push", "#edge"], "fail")


def test_only_what_paints_can_move():
    check = reduced("""<style>p { width: 30px; height: 20px; margin: 0; animation: spin 1s }
        #marked::before { content: "x" } #unmarked::before { content: "" }</style>
        <p></p><p><span> </span></p><p style="border: 2px solid #0000; color: #0000">x</p>
        <p id="unmarked"></p><p><b hidden>x</b><svg><rect width="9" height="9" fill="none"/></svg>
        <p id="marked"></p><p id="bordered" style="border-top: 1px solid"></p>
        <p id="holder"><span><b>x</b></span></p><p id="host"></p>
        <script>host.attachShadow({mode: "closed"}).innerHTML = "x"</script>""")
    assert statuses(check) == dict.fromkeys(["#marked", "#bordered", "#holder", "#host"], "fail")


def test_fades_colours_cuts_and_what_cannot_be_seen_pass():
    check = reduced(
        """
        <div style="animation: fade 0.5s infinite alternate"></div>
        <div style="animation: tint 0.5s infinite alternate"></div>
        <div style="animation: spin 0.01ms"></div>
        <div style="animation: spin 1s infinite; visibility: hidden"></div>
        <div style="animation: spin 1s infinite; position: absolute; left: -999px"></div>
        <section style="height: 0; overflow: hidden"><div style="animation: spin 1s"></section>
        <div id="cut"></div><p><span id="clock">1</span> <b>pushed along</b></p><canvas id="art">
        </canvas><script>
        setTimeout(() => (cut.style.translate = "200px"), 300);
        setInterval(() => (clock.textContent += "0"), 1000);
        eachFrame(() => art.getContext("2d").fillRect(0, 0, 9, 9))</script>""",
        duration=2.5,
    )
    assert (check.status, check.findings) == ("pass", ())


@pytest.mark.filterwarnings("ignore::verletcli.VerletWarning")
def test_what_cannot_be_told_apart_is_for_review():
    save_animation("loop.gif", square_frames(), loop=0, duration=50)
    check = reduced("""<canvas id="flat" height=50></canvas><canvas id="deep" height=50></canvas>
        <p id="text">-</p><img src="loop.gif"><script>const gl = deep.getContext("webgl");
        eachFrame((t) => {
          flat.getContext("2d").fillRect(t / 9, 0, 2, 9);
          gl ? (gl.clearColor(t / 999, 0, 0, 1), gl.clear(gl.COLOR_BUFFER_BIT))
             : deep.getContext("2d").fillRect(t / 9, 0, 2, 9);
          text.textContent = "|/-"[Math.floor(t / 99) % 3];
        })</script>""")
    assert check.status == "review"
    assert {"#flat", "#deep", "#text"} <= statuses(check).keys()
    assert any("/loop.gif" in finding.message for finding in check.findings)


@pytest.mark.parametrize("scroller", ["", "height: 400px; overflow: auto"])
def test_scrolling_and_sticking_pass_but_motion_with_the_scroll_fails(scroller):
    check = reduced(
        f"""<main style="position: relative; {scroller}">
        <header style="position: sticky; top: 0">sticky</header>
        <div style="position: fixed; right: 0"></div>
        <div id="pinned" style="position: absolute; left: 99px"></div><div id="parallax"></div>
        <div id="timeline" style="animation: spin linear; animation-timeline: scroll()"></div>
        <section style="height: 900px"></section><div id="reveal" style="transition: 0.4s"></div>
        <div id="below" style="animation: spin 1s infinite"></div><p style="height: 50px"></main>
        <script>addEventListener("scroll", ({{target}}) => {{
          const y = target.scrollTop ?? scrollY;
          pinned.style.top = y + "px"; parallax.style.translate = `0 ${{y / 2}}px` }}, true);
        new IntersectionObserver(([seen]) => seen.isIntersecting && (reveal.style.scale = 2))
          .observe(reveal)</script>""",
        duration=0.2,
    )
    failed = dict.fromkeys(["#parallax", "#timeline", "#reveal", "#below"], "fail")
    assert statuses(check) == failed
    found = {finding.element: finding for finding in check.findings}
    assert found["#parallax"].message == "moves with the scroll"
    assert found["#below"].box[1] > 900


def test_a_script_is_played_and_what_it_drags_is_not_motion():
    body = """<div id="knob" style="position: absolute"></div><div id="panel"
        style="margin-top: 99px; transition: 0.3s"></div><script>
        onpointermove = (event) => (knob.style.left = event.x + "px");
        onkeydown = () => (panel.style.translate = "99px")</script>"""
    script = lines("move 9 9", "move 200 9 over 0.3s", "press k")
    assert statuses(reduced(body, script=script)) == {"#panel": "fail"}
    assert reduced(body, script=script, ignore=["@#panel"]).status == "pass"


def test_the_preference_is_on_in_one_run_and_off_in_the_other():
    check = reduced("""<style>div { animation: spin 0.3s }
        @media (prefers-reduced-motion) { div { animation-name: fade } }</style><div></div>""")
    assert (check.status, check.message) == (
        "pass",
        "it moves without the preference, and not with it",
    )


@pytest.mark.parametrize(
    ("body", "elements"),
    [
        ('<div style="animation: spin 5s linear"></div>', []),
        ('<div id="a" style="animation: spin 5.2s linear"></div>', ["#a"]),
        ('<div id="a" style="animation: spin 0.3s 5.5s"></div>', ["#a"]),
        ('<p id="a"><script>setTimeout(() => (a.textContent = "saved"), 5500)</script>', []),
        (
            """<div id="a" style="transition: 0.2s"></div><script>let n = 0;
            setInterval(() => (a.style.translate = (++n % 2) * 99 + "px"), 3000)</script>""",
            ["#a"],
        ),
    ],
    ids=["5 s", "longer", "late", "one cut", "carousel"],
)
def test_motion_past_five_seconds_is_for_review(body, elements):
    found = verletcli.audit(html(STYLE + body), only="endless", duration=6.5, size="160x100")
    assert statuses(found.checks["endless"]) == dict.fromkeys(elements, "review")


def test_endless_motion_that_starts_on_being_scrolled_to_is_seen():
    page = html(STYLE + """<p style="height: 500px"></p><div id="a"></div><script>
        new IntersectionObserver(([seen]) => seen.isIntersecting &&
          (a.style.animation = "fade 1s infinite")).observe(a)</script>""")  # fmt: skip
    check = verletcli.audit(page, only="endless", duration=0.2, size="160x400").checks["endless"]
    assert statuses(check) == {"#a": "review"}


def test_flashes_are_found_below_the_fold(cli):
    html(STYLE + """<div style="animation: blink 0.1s steps(1) infinite"></div>
        <p style="height: 420px"></p><div id="&lt;b&gt;" style="width: 200px; height: 120px;
        background: black; animation: blink 0.2s steps(1) infinite"></div>""")  # fmt: skip
    line = "audit page.html --only flashes --duration 1.2 --size 350x400 --json"
    (found,) = cli(line, code=1).json
    (finding,) = found["checks"]["flashes"]["findings"]
    assert (finding["element"], finding["box"]) == (r"#\<b\>", [0, 464, 200, 120])
    assert found["ok"] is False


def test_flashing_from_an_unseen_cause_is_found():
    page = html("""<style id="sheet">body { background: white }</style><script>let n = 0;
        setInterval(() => (sheet.sheet.cssRules[0].style.background = ++n % 2 ? "black" : "white"),
          100)</script>""")
    found = verletcli.audit(page, only="flashes", duration=2, size="320x200")
    assert found.checks["flashes"].status == "fail"


def flashes(body, **options):
    # It is wide enough to hold the window that flashes are measured in.
    options = {"duration": 1.2, "only": "flashes", "size": "350x400"} | options
    return verletcli.audit(html(STYLE + body), **options).checks["flashes"]


def test_a_strobe_that_only_reduced_motion_sets_off_fails():
    check = flashes("""<div style="width: 200px; height: 200px; background: black;
        animation: blink 4s steps(1) infinite"></div><style>@media (prefers-reduced-motion) {
        * { animation-duration: 0.2s !important } }</style>""")
    assert statuses(check) == {"div": "fail"}
    assert check.message.startswith("with reduced motion preferred")


STRIPES = """width: 700px; height: 700px;
    background: repeating-linear-gradient(var(--angle, 0deg), #000 0 20px, #fff 0 40px)"""
SLIDING = f"""<div id="a" style="{STRIPES}; position: fixed; --angle: {{1}}deg"></div>
    <script>onscroll = () => (a.style.{{0}} = -0.6 * scrollY + "px")</script>"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f'<div style="{STRIPES}"></div>', {}),
        (f'<div style="{STRIPES}; position: fixed"></div>', {}),
        (
            """<div style="position: fixed; width: 100%; height: 100%; background: black;
            animation: blink 0.2s steps(1) 5"></div>""",
            {"div": "fail"},
        ),
        (
            """<script>onscroll = () =>
            (document.body.style.background = scrollY % 60 < 30 ? "#fff" : "#000")</script>""",
            {"body": "fail"},
        ),
        (SLIDING.format("top", 0), {}),
        (SLIDING.format("left", 90), {"#a": "review"}),
    ],
    ids=["stripes", "fixed stripes", "strobe", "strobe from the scroll", "parallax", "sideways"],
)
def test_flashes_are_counted_during_a_scroll_but_what_scrolls_past_is_not(body, expected):
    tall = '<p style="position: absolute; top: 0; margin: 0; width: 1px; height: 700px"></p>'
    check = flashes(tall + body, script="scroll by 0 300 over 1s\n", duration=0.1)
    assert statuses(check) == expected


def test_a_page_with_no_end_is_for_review(monkeypatch):
    monkeypatch.setattr("verletcli.limits.AUDITED_SCREENS", 1)
    check = reduced('<p style="height: 3000px">', duration=0.1)
    assert check.status == "review"
    assert "below 672 px was not reached" in check.findings[0].message


@pytest.mark.parametrize(
    ("body", "doubt"),
    [
        ('<style>body { overflow: hidden }</style><p style="height: 900px">', "is locked"),
        ('<style>body { position: fixed; inset: 0 }</style><p style="height: 900px">', "is locked"),
        (
            '<nav style="height: 300px; overflow: auto"><p style="height: 900px"></nav><br>' * 2,
            "was not tried",
        ),
    ],
)
def test_what_could_not_be_scrolled_to_is_for_review(body, doubt):
    check = reduced(body, duration=0.1)
    assert (check.status, doubt in check.findings[0].message) == ("review", True)


def test_a_script_outlasts_a_short_duration_and_typing_is_not_motion():
    body = """<style>html { scroll-behavior: smooth }</style><input autofocus><a href="#end">go</a>
        <p style="height: 440px"></p><p id="end">end</p>"""
    script = lines('type "a few words" over 1s', "press Tab", "press Enter")
    assert statuses(reduced(body, script=script, duration=0.1)) == {"html": "fail"}


@pytest.mark.parametrize(("behaviour", "expected"), [("smooth", {"html": "fail"}), ("auto", {})])
def test_a_smooth_scroll_that_a_click_starts_is_motion(behaviour, expected):
    body = f"""<style>html {{ scroll-behavior: {behaviour} }}</style><a href="#end">go</a>
        <p style="height: 440px"></p><p id="end">end</p>"""
    assert statuses(reduced(body, script=lines("move @a", "click"), duration=0.1)) == expected


def test_a_page_is_audited_at_the_size_of_the_screen_that_wcag_assumes():
    page = html(STYLE + '<div style="position: fixed; right: 0; bottom: 0; animation: grow 1s">')
    (check,) = verletcli.audit(page, only="reduced-motion", duration=0.2).checks.values()
    x, y, width, height = check.findings[0].box
    assert (x + width, y + height) == (1024, 768)
