"""Builds the manual as a site with search: python scripts/build_site.py [FOLDER]

The pages are written to be read in a checkout, so Zensical is given a copy of them in which the
links that leave docs/ lead within the site. A broken link or anchor fails the build.
"""

import posixpath
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import tomlkit

ROOT = Path(__file__).resolve().parent.parent
SETTINGS = ROOT / "scripts" / "site_settings"
# The pages outside docs/, and their names on the site.
OUTSIDE = {"README.md": "overview.md", "CHANGELOG.md": "changelog.md"}
# A fenced block, which is left alone, or else the path in a link or a picture.
TARGET = re.compile(r'(?ms)^```.*?^```|(?:(?<=\]\()|(?<=src="))(?!\w+:)([^)"#\s]+)')
OUTPUT = re.compile(r"(?m)^```text output(?: exit=(\d+))?$")


def site_path(path):
    """Where a file of the repository is on the site. Browsers show a .txt, but save a .py."""
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    return OUTSIDE.get(path, f"repository/{path.lstrip('.')}.txt")


def copy_page(page, folder):
    """Copies a page and the files that it links to, and gives each example's output a title."""

    def destination(path):
        file = folder / site_path(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        return file

    def moved(match):
        if not match[1]:
            return match[0]
        path = posixpath.normpath(posixpath.join(posixpath.dirname(page), match[1]))
        if not (ROOT / path).is_file():
            sys.exit(f"{page} links to {match[1]}, which is not a file")
        if not site_path(path).endswith(".md"):
            shutil.copyfile(ROOT / path, destination(path))
        return posixpath.relpath(site_path(path), posixpath.dirname(site_path(page)) or ".")

    def titled(match):
        code = f", with exit code {match[1]}" if match[1] else ""
        return f'```{{.text .no-copy title="Output{code}"}}'

    text = TARGET.sub(moved, (ROOT / page).read_text("utf-8"))
    destination(page).write_text(OUTPUT.sub(titled, text), "utf-8")


def navigation(index):
    """The headings of the index, and the pages that are listed under each."""
    _, *parts = re.split(r"(?m)^## (.*)", index)
    yield {"Contents": "index.md"}
    for heading, text in zip(parts[::2], parts[1::2], strict=True):
        yield {heading: [{title: to} for title, to in re.findall(r"\[(.+?)\]\((.+?)\)", text)]}


def build(out):
    pages = [page.relative_to(ROOT).as_posix() for page in (ROOT / "docs").rglob("*.md")]
    with TemporaryDirectory() as temporary:
        project = Path(temporary)
        for page in [*OUTSIDE, *pages]:
            copy_page(page, project / "docs")
        shutil.copy(SETTINGS / "site.css", project / "docs")
        settings = tomlkit.parse((SETTINGS / "zensical.toml").read_text("utf-8")).unwrap()
        index = (project / "docs/index.md").read_text("utf-8")
        settings["project"]["nav"] = list(navigation(index))
        (project / "zensical.toml").write_text(tomlkit.dumps(settings), "utf-8")
        command = [sys.executable, "-m", "zensical", "build", "--strict"]
        if subprocess.run(command, cwd=project).returncode:
            sys.exit("the site was not built")
        shutil.copytree(project / "site", out, dirs_exist_ok=True)
    print(f"wrote {out}; to read it, run: python -m http.server -b 127.0.0.1 -d {out}")


if __name__ == "__main__":
    build(sys.argv[1] if sys.argv[1:] else ROOT / "build" / "site")
