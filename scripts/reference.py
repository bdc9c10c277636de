"""Writes docs/reference from the docstrings and the commands' help: python scripts/reference.py

griffe reads the docstrings, click gives the help, and the templates in reference_templates lay
them out. Nothing is wrapped to the terminal, so the text is the same everywhere.
"""

import ast
import inspect
import re
import textwrap
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import is_typeddict

import click
import griffe
import jinja2

import verletcli
from verletcli import kit
from verletcli.boards.registry import BOARDS, STARTERS
from verletcli.cli.commands import cli
from verletcli.cli.options import source_flags

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "docs" / "reference"
# Users are handed these, or pass their keys as keywords, but never import them.
UNEXPORTED = """
    auditing.findings.Check auditing.findings.Finding meter.measurement.Gap
    options.source.SourceOptions options.meter.MeterOptions options.meter.GateOptions
    options.render.RenderOptions options.audit.ScopeOptions
    physics.solid.SolidOptions physics.mesh.Fabric
""".split()  # noqa: SIM905
# A name goes on the first page that lists the start of its path.
HOMES = {
    "overlays.md": ("board.overlays",),
    "board.md": ("board.board", "board.parameters", "board", "pointer", "physics.body.Body",
                 "physics.body.kept", "errors.notice"),
    "physics.md": ("physics.scene", "physics.solid", "physics.mesh", "physics.fluid",
                   "physics.water", "physics.joints", "physics.queries", "physics.body"),
    "shapes.md": ("drawing.shapes", "drawing", "support.text", "maths"),
    "library.md": ("api.render", "api.measure", "meter", "api.golden", "golden", "api.audit",
                   "auditing", "api", "errors", "physics", "support", "options"),
}  # fmt: skip


class CellDocstrings(griffe.Extension):
    """Finds the docstring of an attribute such as `x = Cell("How far right it is.")`."""

    def on_attribute_instance(self, *, node, attr, **_):
        call = getattr(node, "value", None)
        if isinstance(call, ast.Call) and ast.unparse(call.func) == "Cell":
            attr.docstring = griffe.Docstring(ast.literal_eval(call.args[0]), parent=attr)


PACKAGE = griffe.load(
    "verletcli", search_paths=[ROOT], extensions=griffe.load_extensions(CellDocstrings)
)


def resolved(member):
    return member.final_target if member.is_alias else member


def live(item):
    """The object that Python makes of what griffe has read."""
    owner = import_module(item.parent.path) if item.parent.is_module else live(item.parent)
    return getattr(owner, item.name)


def place(item):
    """The page that an item is on, and its rank there."""
    path = item.path.removeprefix("verletcli.")
    for page, starts in HOMES.items():
        for rank, start in enumerate(starts):
            if path.startswith(start):
                return page, rank, path in UNEXPORTED, item.module.path, item.lineno
    raise LookupError(f"HOMES has no page for {path}")


PUBLIC = [*(f"kit.{name}" for name in kit.__all__), *set(verletcli.__all__) - {"__version__"}]
ITEMS = {
    item.name: item
    for item in sorted((resolved(PACKAGE[path]) for path in [*PUBLIC, *UNEXPORTED]), key=place)
}


def heading(item):
    """Its name. Anchors are in lower case, so the class `Audit` must differ from `audit`."""
    return f"{item.name} class" if item.is_class and item.name.lower() in ITEMS else item.name


def link(name):
    item = ITEMS[name]
    return f"[`{name}`]({place(item)[0]}#{heading(item).lower().replace(' ', '-')})"


def linked(text, item):
    """Links the other public classes that a text names, but not in its examples."""

    def replace(match):
        return link(match[1]) if match[1] in ITEMS and match[1] != item.name else match[0]

    return re.sub(r"(?s)```.*?```|(?<!\[)`(?:verletcli\.(?:\w+\.)*)?([A-Z]\w+)`", replace, text)


def types(annotation):
    """Links to the public classes in an annotation."""
    names = dict.fromkeys(re.findall(r"\b[A-Z]\w+", str(annotation)))
    return [link(name) for name in names if name in ITEMS and ITEMS[name].is_class]


def keywords(item):
    """Links to the families of keywords that a function's or a class's `**options` takes."""
    for parameter in item.parameters:
        if "Unpack[" in str(parameter.annotation):
            family = resolved(item.module[str(parameter.annotation.slice)])
            families = [family] if family.name in ITEMS else family.resolved_bases
            return [link(one.name) for one in families]
    return []


def signature(item):
    """How it is called, without the types, or None if users never call it."""
    value = live(item) if item.is_function or item.is_class else None
    if value is None or is_typeddict(value):
        return None
    if item.is_class and issubclass(value, Exception | kit.Joint | kit.Board):
        return None
    if item.is_class and place(item)[0] == "library.md" and value is not verletcli.Clip:
        return None
    bare = [
        one.replace(annotation=one.empty)
        for name, one in inspect.signature(value).parameters.items()
        if name != "self" and not name.startswith("_")
    ]
    # No-break spaces keep a default such as (0, 0) on one line.
    text = re.sub(r", (?=[-\d'])", ",\xa0", f"{item.name}{inspect.Signature(bare)}")
    text = text.replace(repr(1 / 60), "1/60")
    text = re.sub(r"\b1(0{6,})\.0", lambda match: f"1e{len(match[1])}", text)
    lines = textwrap.fill(text.replace("'", '"'), 80, subsequent_indent="    ")
    return lines.replace("\xa0", " ")


def sections(item):
    """The parts of its docstring, and for a class those of its `__init__`."""
    owners = [item, *([item.members["__init__"]] if "__init__" in item.members else [])]
    docstrings = (owner.docstring for owner in owners if owner.docstring)
    options = {"warnings": False, "returns_multiple_items": False, "returns_named_value": False}
    return [part for docstring in docstrings for part in docstring.parse("google", **options)]


@cache
def members(item):
    """Its documented members, with those of the bases that have no entry of their own."""
    found = {}
    for owner in [item, *item.mro()] if item.is_class else []:
        if owner is not item and any(owner in [base, *base.mro()] for base in bases(item)):
            continue
        for name, member in owner.members.items():
            is_public = not name.startswith("_") or name in ("__len__", "__iter__")
            if is_public and not member.is_alias and member.docstring:
                found.setdefault(name, member)
    return list(found.values())


def first_owner(member):
    """The class under which a method is described, since several may inherit it."""
    heirs = (item for item in ITEMS.values() if item.is_class)
    return next(item for item in heirs if any(one is member for one in members(item)))


def bases(item):
    return [base for base in item.mro() if ITEMS.get(base.name) is base] if item.is_class else []


def bare_keys(item):
    """The keys of a family of keywords that have no docstring."""
    is_family = item.is_class and is_typeddict(live(item))
    return [name for name, key in item.members.items() if is_family and not key.docstring]


def commands(command=cli, name="verletcli", parent=None):
    """Each command's context, which knows its usage and its options."""
    context = click.Context(command, parent, name)
    yield context
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(child, name, context)


def help_rows(parameters):
    options = (one for one in parameters if isinstance(one, click.Option) and not one.hidden)
    return [one.get_help_record(click.Context(cli)) for one in options]


def help_text(text):
    r"""Help as Markdown. click leaves a paragraph that starts with \b unwrapped."""
    paragraphs = inspect.cleandoc(text).partition("\f")[0].split("\n\n")
    return "\n\n".join(
        f"```text{one[1:]}\n```" if one.startswith("\b") else escaped(one) for one in paragraphs
    )


def escaped(text):
    """Plain text as Markdown, with its flags as code."""
    text = re.sub(r"([\\*|])", r"\\\1", text).replace("<", "&lt;")
    return re.sub(r"(?<![\w`-])--[a-z][a-z-]*", r"`\g<0>`", text)


def methods(module=PACKAGE):
    """The title and the text of each module docstring that ends with `Reference: TITLE`."""
    text, _, last = (module.docstring.value if module.docstring else "").rpartition("\n")
    if last.startswith("Reference: "):
        # Its own headings go below its title.
        text = re.sub(r"(?ms)(^```.*?^```)|^#{1,2} ", lambda match: match[1] or "### ", text)
        yield last.removeprefix("Reference: "), text.strip(), module.path
    for child in module.members.values():
        if not child.is_alias and child.is_module:
            yield from methods(child)


def pages():
    """The text of each page, by its file's name."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ROOT / "scripts" / "reference_templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = heading, link, linked, types, keywords, signature, sections, members, bases
    filters += first_owner, bare_keys, help_rows, help_text, escaped
    templates.filters |= {one.__name__: one for one in filters}
    templates.filters["line"] = lambda text: " ".join(text.split())

    def render(template, **values):
        text = templates.get_template(f"{template}.md.jinja").render(values)
        notice = "<!-- scripts/reference.py writes this page. Edit the source, and run that. -->"
        return re.sub(r"\n{3,}", "\n\n", f"{text.strip()}\n\n{notice}\n")

    texts = {}
    for page in HOMES:
        items = [item for item in ITEMS.values() if place(item)[0] == page]
        texts[page] = render("names", page=page, items=items).replace(f"]({page}#", "](#")
    starters = {name: PACKAGE[f"boards.starters.{name}"].members for name in STARTERS}
    return texts | {
        "commands.md": render("commands", contexts=commands(), shared=help_rows(source_flags())),
        "boards.md": render(
            "boards",
            boards=[verletcli.info(name) for name in BOARDS],
            starters={
                name: next(
                    one.docstring.lines[0]
                    for one in classes.values()
                    if not one.is_alias and one.is_class and ITEMS["Board"] in one.mro()
                )
                for name, classes in starters.items()
            },
        ),
        "methods.md": render("methods", methods=sorted(methods())),
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, text in pages().items():
        (FOLDER / name).write_text(text, "utf-8", newline="\n")
