"""What reports share: the filling of HTML templates, and JUnit XML for CI services."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

JUnitStatus = Literal["passed", "failed", "error", "skipped"]

_TAGS = {"failed": "failure", "error": "error", "skipped": "skipped"}
# XML 1.0 cannot hold these even when they are escaped, and a file name or a page's error may.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class JUnitCase(NamedTuple):
    """One result, which a CI service shows as a test."""

    suite: str
    name: str
    outcome: JUnitStatus
    message: str = ""
    details: str = ""
    seconds: float = 0.0


def filled(template: str, **content: object) -> str:
    """A template as a page that needs no server and no network. Text in `content` is escaped."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(content)


def data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{b64encode(data).decode()}"


def junit_xml(cases: Sequence[JUnitCase]) -> bytes:
    suites: dict[str, list[JUnitCase]] = {}
    for case in cases:
        suites.setdefault(case.suite, []).append(case)
    root = Element("testsuites", _totals(cases), name="verletcli")
    for name, members in suites.items():
        suite = SubElement(root, "testsuite", _totals(members), name=_text(name))
        suite.extend(map(_element, members))
    indent(root)
    document: bytes = tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"


def _element(case: JUnitCase) -> Element:
    element = Element("testcase", classname=_text(case.suite), name=_text(case.name))
    element.set("time", _time([case]))
    said = _text("\n".join(filter(None, (case.message, case.details))))
    if case.outcome != "passed":
        SubElement(element, _TAGS[case.outcome], message=_text(case.message)).text = said
    elif said:
        SubElement(element, "system-out").text = said
    return element


def _totals(cases: Sequence[JUnitCase]) -> dict[str, str]:
    counts = Counter(case.outcome for case in cases)
    return {
        "tests": str(len(cases)),
        "failures": str(counts["failed"]),
        "errors": str(counts["error"]),
        "skipped": str(counts["skipped"]),
        "time": _time(cases),
    }


def _time(cases: Sequence[JUnitCase]) -> str:
    return f"{sum(case.seconds for case in cases):.3f}"


def _text(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
