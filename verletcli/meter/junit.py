"""A measurement's gates as JUnit test cases."""

from verletcli.errors import VerletError
from verletcli.files.junit import Case
from verletcli.meter.measurement import Measurement


def cases_for(name: str, result: Measurement | VerletError) -> list[Case]:
    if isinstance(result, VerletError):
        return [Case(name, "measure", "error", str(result))]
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
