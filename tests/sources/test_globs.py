"""What a folder or a glob stands for."""

from pathlib import Path

import pytest
from helpers import decoded, save_animation, save_folder, square_frames

import verletcli
from verletcli.sources.opening import sources_in

PAGES = ["dist/blog/2024/post.HTML", "dist/blog/index.html", "dist/index.html"]


def write(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("<p>Hello")


def named(source):
    return [Path(one).as_posix() for one in sources_in(source)]


@pytest.fixture
def site():
    save_folder("dist", square_frames(6), "photo-{}.png")
    write(*PAGES, "dist/site.css", "dist/blog/app.js", "dist/.cache/old.html")


@pytest.fixture
def shots():
    Path("shots/day").mkdir(parents=True)
    save_folder("shots/day/1", square_frames(6)[:2])
    save_folder("shots/day/2", square_frames(6)[2:])


@pytest.mark.parametrize(
    "source", ["dist", "dist/", Path("dist"), "dist/*", "dist/**", "dist/**/*", "d*"], ids=repr
)
def test_a_site_stands_for_all_its_pages_and_nothing_else(site, source):
    assert named(source) == PAGES


def test_two_stars_go_down_every_folder():
    write("a.html", "b/b.html", "b/c/d/c.html")
    assert named("**/*.html") == named("**/**/*.html") == ["a.html", "b/b.html", "b/c/d/c.html"]
    assert named("*.html") == ["a.html"]


def test_brackets_in_a_sites_name_and_a_link_back_up_change_nothing():
    write("site [v2]/a.html", "site [v2]/deep/b.html")
    Path("site [v2]/deep/up").symlink_to("..")
    assert named("site [v2]") == ["site [v2]/a.html", "site [v2]/deep/b.html"]


def test_a_glob_keeps_the_animations_beside_its_pages_even_if_broken():
    write("a.html", "broken.gif")
    save_animation("b.gif", square_frames(), duration=100)
    assert named("*") == ["a.html", "b.gif", "broken.gif"]


def test_a_built_in_board_wins_over_a_folder_of_pages():
    write("rope/index.html")
    assert named("rope") == ["rope"]


@pytest.mark.parametrize("command", ["render dist --out a.gif", "golden add site 'dist/**/*'"])
def test_a_command_for_one_source_does_not_take_a_sites_pictures(cli, site, command):
    assert "names 3 pages" in cli(command, code=2).err


@pytest.mark.parametrize(
    ("frame", "page"), [("{}.png", "report.html"), ("frame-{:06}.png", "index.html")]
)
def test_frames_with_a_page_among_them_are_still_frames(frame, page):
    save_folder("frames", square_frames(), frame)
    write(f"frames/{page}")
    with pytest.warns(verletcli.VerletWarning, match=page):
        assert verletcli.measure("frames").frames == 4
    assert named("f*") == ["frames"]


def test_stills_are_gathered_from_every_folder_in_order(cli, shots):
    assert cli("measure 'shots/**/*.png' --json").json[0]["frames"] == 6
    cli("render 'shots/**/*.png' --fps 10")
    frames, _ = decoded("shots.gif")
    assert [int(pixels[25, :, 0].argmax()) for pixels in frames] == [0, 10, 20, 30, 40, 50]


def test_a_golden_of_a_deep_glob_notices_a_deep_change(cli, shots):
    cli("golden add shots 'shots/**/*.png'")
    cli("golden check")
    Path("shots/day/2/1.png").write_bytes(Path("shots/day/1/0.png").read_bytes())
    cli("golden check", code=1)


def test_an_output_may_not_replace_a_deep_input(cli, shots, site):
    assert "is the source" in cli("measure 'shots/**' --heatmap shots/day/2/0.png", code=2).err
    assert "is the source" in cli("measure dist --report dist/blog/index.html", code=2).err


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_deep_page_finds_the_sites_style_sheet(chromium, jobs):
    write("dist/index.html", "dist/blog/post.html")
    Path("dist/blog/post.html").write_text('<link rel="stylesheet" href="/site.css"><p>Hello')
    Path("dist/site.css").write_text("p { animation: a 1s } @keyframes a { to { opacity: 0 } }")
    post, index = verletcli.measure_each(["dist"], frames=2, gap=0.5, jobs=jobs)
    assert (post.moving_gaps, index.moving_gaps) == (1, 0)
