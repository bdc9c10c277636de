"""Results as JUnit XML, which CI services show as a list of tests."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

Outcome = Literal["passed", "failed", "error", "skipped"]

_TAGS = {"failed": "failure", "error": "error", "skipped": "skipped"}
# XML 1.0 cannot hold these even when they are escaped, and a file name or a page's error may.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Case(NamedTuple):
    suite: str
    name: str
    outcome: Outcome
    message: str = ""
    details: str = ""
    seconds: float = 0.0


def junit_xml(cases: Sequence[Case]) -> bytes:
    suites: dict[str, list[Case]] = {}
    for case in cases:
        suites.setdefault(case.suite, []).append(case)
    root = Element("testsuites", _totals(cases), name="verletcli")
    for name, members in suites.items():
        suite = SubElement(root, "testsuite", _totals(members), name=_text(name))
        suite.extend(map(_element, members))
    indent(root)
    document: bytes = tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"


def _element(case: Case) -> Element:
    element = Element("testcase", classname=_text(case.suite), name=_text(case.name))
    element.set("time", _time([case]))
    said = _text("\n".join(filter(None, (case.message, case.details))))
    if case.outcome != "passed":
        SubElement(element, _TAGS[case.outcome], message=_text(case.message)).text = said
    elif said:
        SubElement(element, "system-out").text = said
    return element


def _totals(cases: Sequence[Case]) -> dict[str, str]:
    counts = Counter(case.outcome for case in cases)
    return {
        "tests": str(len(cases)),
        "failures": str(counts["failed"]),
        "errors": str(counts["error"]),
        "skipped": str(counts["skipped"]),
        "time": _time(cases),
    }


def _time(cases: Sequence[Case]) -> str:
    return f"{sum(case.seconds for case in cases):.3f}"


def _text(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
