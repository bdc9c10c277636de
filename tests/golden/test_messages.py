"""What the golden commands say is written as a user would type it."""

from html import unescape
from pathlib import Path

import pytest
from helpers import edit, lines, save_animation, square_frames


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
    assert cli("golden check").out == "rope: passed (watched 0.1 s)\n"


def test_the_suggested_command_updates_the_failed_cases_and_no_others(cli):
    where = "--dir 'my goldens'"
    save_animation("a.apng", square_frames(), duration=100)
    save_animation("b.apng", square_frames(), duration=100)
    for case in ("one a.apng", "'two é' a.apng", "gated a.apng --min-moving 3", "same b.apng"):
        cli(f"golden add {case} {where}")
    save_animation("a.apng", square_frames(3), duration=100)
    command = cli(f"golden check {where}", code=1).out.rpartition("run: ")[2]
    assert command == f"verletcli golden update one 'two é' {where}\n"
    page = unescape(Path("my goldens-failures/index.html").read_text("utf-8"))
    assert f"<code>verletcli golden update 'two é' {where}</code>" in page
    assert cli(command.removeprefix("verletcli")).out.endswith("2 updated\n")


def test_every_other_suggestion_names_its_folder(cli):
    assert cli("golden check --dir g", code=2).err.endswith("golden add NAME SOURCE --dir g\n")
    adding, update = "golden add r rope --size 64x40 --frames 2 --dir g", "golden update r --dir g"
    cli(adding)
    assert cli(adding, code=2).err.endswith(f"{update}\n")
    Path("g/r/record.json").unlink()
    assert cli("golden check --dir g --json", code=1).json[0]["message"].endswith(update)
