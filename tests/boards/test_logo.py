"""The logo board, and the kind of parameter that chooses its style."""

import warnings
from pathlib import Path

import numpy as np
import pytest
from helpers import decoded, frame, hashes, lines, points
from marks import MARKS, save_mark, svg
from stress import stays_bounded, wild_options

import verletcli
from verletcli.kit import Choice
from verletcli.options.source import check_options
from verletcli.sources.opening import open_board

STYLES = ["drop", "jelly", "shatter"]
every_style = pytest.mark.parametrize("style", STYLES)


@pytest.mark.slow
@every_style
def test_the_clip_moves_and_then_holds_the_whole_logo_until_it_loops(cli, style):
    cli(f"render logo --set style={style} --size 160x100 --background transparent --out a.apng")
    frames, delays = decoded("a.apng", "RGBA")
    assert sum(delays) == pytest.approx(4000)
    assert delays[-1] >= 1200
    assert len(frames) > 50
    assert np.array_equal(frames[0], frames[-1])
    assert 0.03 < (frames[-1][..., 3] > 0).mean() < 0.3


@pytest.mark.slow
@every_style
@pytest.mark.parametrize("mark", MARKS)
def test_each_mark_looks_right_or_says_what_to_change(mark, style):
    options = {"set": {"image": save_mark(mark), "style": style}, "size": "160x100", "jobs": 1}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        first, moving, _, last = (f.astype(int) for f in verletcli.Clip("logo", fps=1, **options))
    advice = {"icon": "use an SVG"}.get(mark)
    assert bool(caught) == bool(advice)
    assert all(advice in str(warning.message) for warning in caught)
    assert np.abs(first - last).max() <= 1
    assert np.abs(first - moving).max() > 20
    rows, columns = np.nonzero(np.abs(first - first[0, 0]).max(axis=2) > 20)
    assert max(np.ptp(rows) / 62, np.ptp(columns) / 125) > 0.95


@pytest.mark.filterwarnings("error::verletcli.VerletWarning")
@pytest.mark.parametrize("remedy", [{"theme": "light"}, {"background": "transparent"}])
def test_a_dark_logo_gets_no_warning_where_it_can_be_seen(remedy):
    assert frame("logo", set={"image": save_mark("dark")}, size="160x100", **remedy).any()


@pytest.mark.parametrize(
    ("inks", "given", "advice"),
    [
        (["#111", "red"], "--theme dark", "--theme light"),
        (["#111", "white"], "", "--background gray"),
        (["#111", "white"], "--theme light", "--background gray"),
        (["#111", "red"], "--background black", "--background white"),
    ],
)
def test_the_advice_for_a_hidden_logo_helps(cli, inks, given, advice):
    discs = (f'<circle cx="{50 + 99 * n}" cy="99" r="40" fill="{c}"/>' for n, c in enumerate(inks))
    Path("a.svg").write_text(svg("".join(discs)))
    still = "render logo --set image=a.svg --at 0 --size 160x100 --out a.png"
    assert cli(f"{still} {given}").err.endswith(f"; use {advice}\n")
    assert not cli(f"{still} {advice}").err


def test_a_wisp_of_shadow_need_not_be_seen(cli):
    wisp = '<rect x="190" y="90" width="2" height="30" opacity="0.2"/>'
    Path("a.svg").write_text(svg(f'<circle cx="90" cy="99" r="80" fill="red"/>{wisp}'))
    assert not cli("render logo --set image=a.svg --at 0 --size 160x100 --out a.png").err


@every_style
@pytest.mark.parametrize("field", [(1600, 400), (400, 700), (500, 500)])
def test_it_fits_any_field_and_comes_home(style, field):
    at = points("logo", set={"style": style}, field=field, duration=3)
    assert ((at[0] > 0) & (at[0] < field)).all()
    assert np.abs(at[40:60] - at[0]).max() > 20
    assert np.abs(at[166:] - at[0]).max() < 1e-9


@every_style
def test_a_piece_can_be_dragged_and_goes_home(style):
    script = lines("move @left", "down", "move 60 60 over 0.3s", "wait 3s", "up")
    at = points("logo", set={"style": style}, script=script, duration=5.2)
    assert np.hypot(*(at[190] - (60, 60)).T).min() < 40
    assert np.abs(at[-1] - at[0]).max() < 1e-9


@every_style
def test_under_reduced_motion_it_is_exactly_still(style):
    assert len(set(hashes("logo", set={"style": style}, reduced_motion=True, duration=1))) == 1


@pytest.mark.slow
@pytest.mark.parametrize("style", ["jelly", "shatter"])
@pytest.mark.parametrize("theme", ["dark", "light"])
def test_the_other_styles_do_not_flash(style, theme):
    audit = verletcli.audit("logo", only="flashes", theme=theme, set={"style": style}, duration=5)
    assert audit.checks["flashes"].status == "pass", audit.checks["flashes"].findings


@pytest.mark.slow
@pytest.mark.parametrize("style", ["jelly", "shatter"])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_other_styles_stay_bounded(style, seed):
    options = wild_options("logo", seed)
    options["set"]["style"] = style
    assert stays_bounded("logo", options, seconds=3)
    assert stays_bounded("logo", options | {"script": None}, seconds=3)


def test_a_copy_of_the_board_runs_as_it_does(cli):
    cli("new mine --from logo")
    assert np.array_equal(frame("mine.py", 0.4), frame("logo", 0.4))


def test_the_choices_are_listed_and_checked(cli):
    assert "drop, jelly, shatter" in cli("info logo").out
    assert verletcli.info("logo")["parameters"]["style"]["choices"] == STYLES
    error = cli("render logo --set style=shater", code=2).err
    assert "style must be one of drop, jelly, shatter, not 'shater'" in error
    assert not Path("logo.gif").exists()
    first = [hashes("logo", set={"style": word}, duration=0) for word in ("Jelly", "jelly", "drop")]
    assert first[0] == first[1] != first[2]


@pytest.mark.parametrize("choices", [("b", "c"), "abc", ("a", 2), ()])
def test_a_choice_is_declared_with_words_that_include_its_default(choices):
    with pytest.raises(ValueError, match="a Choice"):
        Choice("a", choices, "")


@pytest.mark.parametrize("mark", ["wordmark", "tall", "target"])
@pytest.mark.parametrize("field", [(640, 400), (400, 700), (200, 2000)])
def test_a_jelly_squashes_but_is_never_flattened(mark, field):
    at = points("logo", set={"style": "jelly", "image": save_mark(mark)}, field=field, duration=2.3)
    heights = np.ptp(at[..., 1], axis=1)
    assert 0.35 < heights.min() / heights[0] < 0.95


def test_a_dot_does_not_sink_into_its_stem():
    word = (
        '<text x="10" y="90" font-family="sans-serif" font-weight="700" font-size="88">Fig</text>'
    )
    Path("fig.svg").write_text(svg(word, 'viewBox="0 0 200 130"'))
    run = open_board("logo", check_options({"set": {"image": "fig.svg"}})).simulation()
    dot, stem = sorted(run.board.film.pieces, key=lambda piece: piece.solid.mass)[:2]
    gaps = []
    for step in range(1, 145):
        run.run_to(step)
        if all(run.board.film.has_returned):
            gaps.append(stem.solid.outline()[:, 1].min() - dot.solid.outline()[:, 1].max())
    assert min(gaps) > -2


def test_a_font_that_is_given_by_its_name_is_refused(cli):
    problem = cli("render logo --set font=Inter --at 0 --out a.png", code=2).err
    assert "needs a font's file, such as a .ttf or an .otf, and not its name" in problem
