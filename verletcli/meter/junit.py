"""A measurement's gates as JUnit test cases."""

import os

from verletcli.errors import VerletError
from verletcli.files.junit import Case
from verletcli.meter.measurement import Measurement


def cases_for(source: object, result: Measurement | VerletError) -> list[Case]:
    if isinstance(result, VerletError):
        return [Case(_name(source), "measure", "error", str(result))]
    if not result.gates:
        return [Case(result.source, "measure", "skipped", "no gate was given", str(result))]
    return [
        Case(
            result.source,
            gate.name,
            "passed" if gate.passed else "failed",
            gate.message,
            str(result),
        )
        for gate in result.gates
    ]


def _name(source: object) -> str:
    if isinstance(source, str | os.PathLike):
        return str(source)
    return source.__name__ if isinstance(source, type) else "frames"
