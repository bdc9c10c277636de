"""What a page sees of time, what the clock waits for, and what it warns of."""

import os
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
from generated_pages import generated_page, pictures
from helpers import frame, save_animation, square_frames
from pages import html, places, website, write_page
from PIL import Image

import verletcli
from verletcli.options.source import check_options
from verletcli.sources.opening import open_source

pytestmark = pytest.mark.usefixtures("chromium")
BLACK_SQUARE = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"><path d="M0 0h20v20H0"/></svg>'
)


def test_a_capture_does_not_depend_on_when_the_browser_drew_by_itself():
    groups = "".join(
        f'<g style="animation: skew 1.{n}s infinite alternate, fade 1s infinite">'
        f'<circle cx="{40 * n}" cy="90" r="50" fill="hsl({40 * n} 80% 50%)"/>'
        f'<text x="{40 * n}" y="90">Hi</text></g>'
        for n in range(1, 8)
    )
    page = html(f"""<style>@keyframes fade {{ to {{ opacity: 0.3 }} }}
        @keyframes skew {{ to {{ transform: skewX(25deg) scale(1.3) translate(13.3px, 7px) }} }}
        </style><svg width="640" height="400">
        <clipPath id="c"><rect x="20" y="50" width="300" height="80" rx="9"/></clipPath>
        <g transform="skewY(-11) translate(20 60)"><g clip-path="url(#c)">{groups}</g></g></svg>""")
    source, samples = open_source(page, check_options({})), range(12, 61, 12)
    with source.browsing() as visit:
        assert len({pictures(source, visit, steps, samples) for steps in (1, None, 5, None)}) == 1


@pytest.mark.parametrize("seed", [1, 3])
def test_the_edges_of_layers_do_not_depend_on_what_was_drawn_before(seed):
    Path("page.html").write_text(generated_page(seed))
    source = open_source("page.html", check_options({}))
    with source.browsing() as visit:
        assert len({pictures(source, visit, steps) for steps in (None, 2, 5)}) == 1


def test_taking_a_picture_leaves_no_trace_in_the_page():
    page = write_page("""box.style.cssText += 'translate: 0.5px; transition: box-shadow 1s';
        let traces = 0;
        box.ontransitionrun = () => traces++;
        new MutationObserver(() => traces++).observe(box, {attributeFilter: ['class']});
        setInterval(() => (traces += document.getAnimations().length +
          (getComputedStyle(box).boxShadow !== 'none')), 10);
        setTimeout(() => at(50 + traces), 250)""")
    assert places(list(verletcli.Clip(page, fps=10, duration=0.4))[-1], 1) == [50]


@pytest.mark.parametrize(
    "field",
    [
        "<style>#a { caret-color: red !important }</style><input id=a autofocus>",
        '<input autofocus style="caret-color: red !important">',
    ],
)
def test_a_caret_never_blinks(field):
    assert verletcli.measure(html(field), max_area=0, duration=1).ok


def test_time_is_virtual_wherever_it_is_read():
    page = write_page(
        """let last = performance.now(), x = 0;
        requestAnimationFrame(function f(t) {
            x += (t - last) / (t - last); last = t; at(x); requestAnimationFrame(f) })""",
        "const end = performance.now() + 4; while (performance.now() < end); at(11)",
        "requestIdleCallback((idle) => { while (idle.timeRemaining() > 0); at(22) })",
        "at(new Intl.DateTimeFormat('en', {year: '2-digit'}).format())",
        """performance.mark('a');
        setTimeout(() => at(performance.measure('m', 'a').duration / 10), 300)""",
        "AbortSignal.timeout(400).onabort = () => at(performance.now() / 10)",
        "navigator.serviceWorker.register('sw.js').then((made) => made.scope && at(44))",
    )
    assert places(frame(page, 0.5), 7) == [31, 11, 22, 25, 30, 40, 44]


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_a_shadow_tree_written_in_html_moves(mode):
    page = html(f"""<p style="margin: 0"><span><template shadowrootmode="{mode}"><style>
        @keyframes go {{ to {{ translate: 100px }} }}
        div {{ width: 20px; height: 20px; background: black; animation: go 1s linear }}
        </style><div></div></template></span>""")
    assert places(frame(page, 0.5), 1) == [50]


def test_the_clock_waits_for_all_that_is_asked_for_in_mid_run():
    Path("slow.mjs").write_text("export default 1")
    Path("slow.js").write_text("r1.style.translate = performance.now() + 'px'")
    Path("slow.css").write_text("#r2 { translate: 70px }")
    Path("slow.svg").write_text(BLACK_SQUARE)
    later = "setTimeout(() => {{ {} }}, 100)".format
    add = "document.body.append(Object.assign(document.createElement('{}'), {{{}}}))".format
    write_page(
        later("import('./slow.mjs').then(() => at(performance.now()))"),
        later(add("script", "src: 'slow.js'")),
        later(add("link", "rel: 'stylesheet', href: 'slow.css'")),
        later("at(80); box.style.background = 'url(slow.svg?css)'"),
        later("""at(90); box.style.background = 'none';
            box.innerHTML = '<img loading="lazy" src="slow.svg?lazy" width="20" height="20">'"""),
    )
    with website() as (host, _):
        pixels = frame(f"http://{host}/page.html", 0.1)
    assert places(pixels, 5) == [100, 100, 70, 80, 90]


@pytest.mark.parametrize("ending", ["webm", "mp4"])
def test_a_video_is_stepped(ending):
    verletcli.render(square_frames(count=9), f"clip.{ending}", fps=10, quality=100)
    page = html(f'<video src="clip.{ending}" autoplay muted loop style="display: block"></video>')
    clip = verletcli.Clip(page, fps=5, duration=1.4)
    lefts = [int((pixels[25, :100, 1] > 128).argmax()) for pixels in clip]
    assert lefts == [0, 20, 40, 60, 80, 10, 30]


def test_what_runs_outside_the_clock_is_named_whenever_it_appears(cli):
    for name in ("late.gif", "back.webp", "inner.png"):
        save_animation(name, square_frames())
    Image.new("RGB", (9, 9)).save("still.gif")
    Path("paint.js").write_text(
        "onmessage = ({data}) => data.getContext('2d').fillRect(0, 0, 9, 9)"
    )
    html("""<canvas id="art"></canvas><img src="still.gif"><p id="host">text</p><script>
        setTimeout(() => {
          host.style.background = 'url(back.webp)';
          host.attachShadow({mode: 'closed'}).innerHTML = '<img src="inner.png">';
          document.body.append(Object.assign(new Image(), {src: 'late.gif'}));
          const canvas = art.transferControlToOffscreen();
          new Worker('paint.js').postMessage(canvas, [canvas]);
        }, 150)</script>""")
    warning = cli("measure page.html --frames 4").err
    for name in ("/late.gif", "/back.webp", "/inner.png", "<canvas #art>"):
        assert name in warning
    assert "still.gif" not in warning


@pytest.mark.skipif(sys.platform != "linux", reason="this wraps the browser in a shell script")
@pytest.mark.parametrize("can_start", [True, False])
@pytest.mark.own_browser
def test_the_sandbox_is_used_if_it_starts_and_a_url_is_told_if_not(
    cli, chromium, monkeypatch, can_start
):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    wrapper = Path("browser").resolve()
    wrapper.write_text(f"""#!/bin/sh
        case "$*" in *--no-sandbox*) echo off >> {shlex.quote(f"{wrapper}.log")};;
          *) echo on >> {shlex.quote(f"{wrapper}.log")}; {"" if can_start else "exit 1"};; esac
        exec {shlex.quote(chromium)} --no-sandbox "$@"
        """)
    wrapper.chmod(0o755)
    write_page("")
    assert cli("measure page.html --frames 2 --browser", wrapper).err == ""
    assert Path("browser.log").read_text().split() == (["on"] if can_start else ["on", "off"])
    with website() as (host, _):
        said = cli(f"measure http://{host}/ --frames 2 --browser", wrapper).err
    assert ("without Chromium's sandbox" in said) != can_start


def test_a_scale_gives_more_pixels_of_the_same_layout():
    page = html('<svg><rect x="10" width="20.5" height="20"/></svg>')
    pixels = frame(page, scale=2)
    assert pixels.shape == (800, 1280, 3)
    assert np.flatnonzero(pixels[20, :, 0] < 128)[[0, -1]].tolist() == [20, 60]
