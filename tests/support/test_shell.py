"""Commands that are shown must survive the user's shell."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import verletcli

POWERSHELL_5 = {"PSMODULEPATH": r"C:\Users\me\Documents\WindowsPowerShell\Modules"}
POWERSHELL_7 = {"PSMODULEPATH": r"C:\Users\me\Documents\PowerShell\Modules"}
CMD = POWERSHELL_5 | {"PROMPT": "$P$G"}


def on_windows(words, environment):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("PROMPT", "MSYSTEM", "PSMODULEPATH"):
            patch.delenv(name, raising=False)
        for name, value in environment.items():
            patch.setenv(name, value)
        quote_command = verletcli.quote_command
        patch.setattr(sys, "platform", "win32")
        return quote_command(words)


@pytest.mark.skipif(sys.platform == "win32", reason="this runs a POSIX shell")
def test_a_posix_shell_passes_every_word_on():
    words = ["text=R&D", 'it\'s "so"', "$HOME `id` *", "a\nb", "", "#1", "é\\"]
    echo = [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]
    command = verletcli.quote_command([*echo, *words])
    assert json.loads(subprocess.check_output(command, shell=True)) == words


@pytest.mark.parametrize("shell", [CMD, POWERSHELL_5, POWERSHELL_7])
def test_most_commands_suit_cmd_and_powershell_alike(shell):
    words = ["verletcli", r"boards\é.py", "text=R&D", "a|b>c", "ink=#fff", "it's", "1,2", "9%"]
    expected = r'''verletcli boards\é.py "text=R&D" "a|b>c" "ink=#fff" "it's" "1,2" "9%"'''
    assert on_windows(words, shell) == expected


@pytest.mark.parametrize(
    ("shell", "word", "expected"),
    [
        (CMD, 'say "R&D"', '"say ""R&D"""'),
        (CMD, "my clips\\", '"my clips\\\\"'),
        (CMD, "a %OS% b", '"a "%"OS"%" b"'),
        (CMD, "a\nb", '"a"^\n\n"b"'),
        (CMD, "$5", '"$5"'),
        (POWERSHELL_5, "it's $5", "'it''s $5'"),
        (POWERSHELL_5, "“a”", "'“a”'"),
        (POWERSHELL_5, 'say "R&D"', '\'"say ""R&D"""\''),
        (POWERSHELL_7, 'say "R&D"', "'say \"R&D\"'"),
        ({"MSYSTEM": "MINGW64"} | POWERSHELL_5, "R&D $5", "'R&D $5'"),
    ],
)
def test_the_rest_is_quoted_for_the_shell_in_use(shell, word, expected):
    assert on_windows([word], shell) == expected


def test_new_suggests_a_command_for_the_users_shell(cli, monkeypatch):
    monkeypatch.setattr("verletcli.support.terminal._users_shell", lambda: "cmd")
    Path("R&D").mkdir()
    assert f'try: verletcli render "{Path("R&D/mine.py")}"' in cli("new R&D/mine").out
