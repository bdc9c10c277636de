"""What Windows does differently, imitated here."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import save_animation, square_frames

from verletcli.errors import VerletError
from verletcli.support.files import refuse_to_replace


def test_files_are_told_apart_on_a_drive_that_numbers_them_all_zero(monkeypatch):
    source, output, link = Path("in.gif"), Path("out.gif"), Path("link.gif")
    source.touch()
    output.touch()
    link.symlink_to(source)
    real = Path.stat

    def unnumbered(path, **options):
        mode, _, *rest = real(path, **options)
        return os.stat_result((mode, 0, *rest))

    monkeypatch.setattr(Path, "stat", unnumbered)
    refuse_to_replace([output], [source])
    for spelling in (source, source.absolute(), link):
        with pytest.raises(VerletError, match="is the source"):
            refuse_to_replace([spelling], [source])


def test_piped_output_is_utf8_whatever_the_code_page():
    save_animation("café 波.gif", square_frames(), duration=100)
    command = [sys.executable, "-m", "verletcli", "measure", "café 波.gif", "naïve.gif", "--csv"]
    legacy = os.environ | {"PYTHONIOENCODING": "cp1252"}
    result = subprocess.run(command, capture_output=True, env=legacy)
    assert "café 波.gif".encode() in result.stdout
    assert "naïve.gif".encode() in result.stderr
