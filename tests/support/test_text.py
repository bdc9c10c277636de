"""Text is decoded by its mark or its declaration, and never by a guess."""

from pathlib import Path

import pytest

import verletcli
from verletcli import VerletError
from verletcli.kit import read_text

BOARD = """from verletcli.kit import Board, Scene, Solid

class Named(Board):
    def build(self):
        self.add(Scene()).add(Solid(20, 20, radius=4, name="σφαίρα"))
"""


@pytest.mark.parametrize("encoding", ["cp1253", "shift_jis", "utf-16-le", "utf-16-be", "utf-32"])
def test_other_text_is_refused(encoding):
    Path("a.txt").write_text("wait 1s # Γεια", encoding)
    with pytest.raises(VerletError, match=r"a\.txt is not UTF-8 text; save it as UTF-8"):
        read_text(Path("a.txt"))


@pytest.mark.parametrize(
    ("line", "encoding"), [("# coding: cp1253\n", "cp1253"), ("", "utf-8-sig")]
)
def test_a_board_is_decoded_as_python_would(line, encoding):
    Path("named.py").write_text(line + BOARD, encoding, newline="\r\n")
    (row,) = verletcli.trace("named.py", bodies=True, duration=0)
    assert row["name"] == "σφαίρα"


@pytest.mark.parametrize(
    ("line", "encoding"), [("", "cp1253"), ("", "utf-16"), ("# coding: greekish\n", "cp1253")]
)
def test_a_board_that_python_cannot_decode(cli, line, encoding):
    Path("named.py").write_text(line + BOARD, encoding)
    assert "named.py is not UTF-8 text; save it as UTF-8" in cli("trace named.py", code=2).err


def test_an_svg_that_does_not_name_its_encoding(cli):
    Path("a.svg").write_text('<svg width="9" height="9"><text>Γεια</text></svg>', "cp1253")
    assert "save it as UTF-8" in cli("render logo --set image=a.svg --out a.png", code=2).err
