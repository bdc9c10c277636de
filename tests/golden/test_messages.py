"""What the golden commands say is written as a user would type it."""

from pathlib import Path

import pytest
from helpers import edit, lines


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("gap = 0.15", "gap: not given -> 0.15"),
        ('dt = "1/120"', "dt: not given -> 1/120"),
        ('field = "600x400"', "field: not given -> 600x400"),
        ('ignore = ["0,0,4,5", "1,1,2,2"]', "ignore: not given -> 0,0,4,5 1,1,2,2"),
        ('background = "navy"', "background: not given -> #000080"),
        ('colour = { ink = "blue" }', "colour: not given -> ink=#0000ff"),
        ("demo = false", "demo: not given -> false"),
        ('set = { text = "3/5" }', "set text: not given -> 3/5"),
    ],
)
def test_a_changed_setting_reads_as_it_is_typed(cli, setting, said):
    cli("golden add words title --size 64x40 --duration 1")
    edit("golden/cases.toml", "duration = 1", f"duration = 0.6\n{setting}")
    out = cli("golden check", code=1).out
    assert "duration: 1 -> 0.6" in out
    assert said in out.partition("(")[2].partition(")")[0].split("; ")


def test_paths_start_from_the_working_folder_and_errors_are_counted(cli):
    Path("golden").mkdir()
    Path("golden/cases.toml").write_text(
        lines(
            "[cases]",
            'a = { source = "rope", script = "../click.pointer" }',
            'b = { source = "../clip.gif" }',
            'c = { source = "../board.py" }',
            'd = { source = "curtain", set = { text_file = "../words.txt" } }',
        )
    )
    outcome = cli("golden check", code=2)
    assert outcome.out.startswith("4 errors\n")
    assert ".." not in outcome.err
    for name in ("click.pointer", "clip.gif", "board.py", "words.txt"):
        assert f" {name}" in outcome.err


def test_a_path_out_of_a_linked_folder_leads_from_its_target(cli):
    Path("deep/real").mkdir(parents=True)
    Path("golden").symlink_to("deep/real")
    Path("deep/still.pointer").write_text("wait 0.1s\n")
    cli("golden add rope rope --size 64x40 --frames 2 --script deep/still.pointer")
    assert cli("golden check").out == "rope: passed\n"
