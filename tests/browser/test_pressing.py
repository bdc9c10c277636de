"""A script's input reaches what it was aimed at, once the page is ready for it."""

import pytest
from helpers import frame, lines
from pages import html, places, write_page

import verletcli

pytestmark = pytest.mark.usefixtures("chromium")
GOES_RED = "onclick=\"document.body.style.background = 'red'\""


def is_red_after_a_click(body):
    pixels = frame(html(body), 0.2, script=lines("move @#aim", "click"), pointer=False)
    return tuple(pixels[-1, -1]) == (255, 0, 0)


@pytest.mark.parametrize(
    ("cover", "name"),
    [
        ('<aside class="consent" style="position: fixed; inset: 0"></aside>', "aside.consent"),
        (
            "<dialog></dialog><script>document.querySelector('dialog').showModal()</script>",
            "dialog",
        ),
        ("<style>#aim { pointer-events: none }</style>", "body"),
    ],
)
def test_a_covered_press_is_an_error_that_names_the_cover(cover, name):
    with pytest.raises(verletcli.VerletError, match=f"script:2: '#aim' is covered by '{name}'"):
        is_red_after_a_click(f'<button id="aim" {GOES_RED}>go</button>{cover}')


@pytest.mark.parametrize(
    "body",
    [
        f'<button id="aim" {GOES_RED}><b>inner</b></button>',
        f'<button {GOES_RED}><b id="aim" style="pointer-events: none">icon</b></button>',
        f"""<input id="aim" type="checkbox" {GOES_RED}>
        <label for="aim" style="position: absolute; top: 0; left: 0; padding: 20px"></label>""",
        f"""<p style="width: 200px; line-height: 3"><span style="margin-left: 150px"></span><a
        id="aim" {GOES_RED}>wraps round</a>""",
    ],
    ids=["child", "icon", "label", "wrapped link"],
)
def test_a_press_that_reaches_its_target_another_way_is_not_covered(body):
    assert is_red_after_a_click(body)


def test_the_first_input_comes_after_the_timers_and_frames_of_start_up():
    listen = "addEventListener('keydown', () => at(40))"
    page = write_page(
        f"setTimeout(() => setTimeout(() => {listen}, 30), 1)",
        f"requestAnimationFrame(() => requestAnimationFrame(() => {listen}))",
    )
    assert places(frame(page, 0.2, script=lines("press k")), 2) == [40, 40]
