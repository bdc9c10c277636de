"""The options of an audit, besides those of its source."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from verletcli import values
from verletcli.errors import VerletError, quoted, unknown
from verletcli.options.declarations import CliFlag, Option, declarations
from verletcli.options.meter import SamplingOptions
from verletcli.values import BoxLike, Number

FLASHES, ENDLESS, REDUCED_MOTION = CHECKS = ("flashes", "endless", "reduced-motion")


def _checks(value: object, what: str) -> tuple[str, ...]:
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list | tuple) or not texts:
        raise VerletError(f"{what} takes the name of a check, or a list, not {quoted(value)}")
    names = {
        name.strip().lower().replace("_", "-") for name in ",".join(map(str, texts)).split(",")
    }
    if strange := sorted(names - set(CHECKS)):
        raise unknown("check", strange[0], CHECKS)
    return tuple(name for name in CHECKS if name in names)


def _failing_status(value: object, what: str) -> str:
    if (status := str(value).strip().lower()) not in ("fail", "review"):
        raise VerletError(f"{what} takes 'fail' or 'review', not {quoted(value)}")
    return status


class ScopeOptions(TypedDict, total=False):
    """The keywords that say what an audit covers."""

    only: Annotated[
        str | Sequence[str] | None,
        Option(
            _checks,
            CliFlag("Run only flashes, endless or reduced-motion; repeats.", "CHECK", kind="list"),
            default=CHECKS,
        ),
    ]
    """The checks to run: "flashes", "endless" or "reduced-motion". By default, all of them."""
    fail_on: Annotated[
        str | None,
        Option(
            _failing_status,
            CliFlag("The mildest status that exits with 1. [default: fail]", "fail|review"),
            default="fail",
        ),
    ]
    """With "review", a check that is for review makes the audit's `ok` false, as a failure does."""
    duration: Annotated[
        Number | None,
        Option(
            values.seconds, CliFlag("How long to watch. [default: at least 10; all of a file]", "S")
        ),
    ]
    """The seconds to watch. By default it is all of a file, 10 of the top of a page, and 10 of a
    board or its own length if that is longer. With a script, it is at least 6 more than that
    lasts."""
    fps: Annotated[
        Number | None, Option(values.frame_rate, CliFlag("The rate of a folder of frames.", "N"))
    ]
    """The rate of frames that have no timing of their own."""
    ignore: Annotated[
        Sequence[BoxLike] | None,
        Option(
            values.regions,
            CliFlag(
                "Allow motion in this box, or on a page in @SELECTOR; repeats.",
                "X,Y,W,H",
                kind="list",
            ),
            default=(),
        ),
    ]
    """Boxes, or on a page "@selector", whose motion is essential. Their flashes still count."""


class AuditScope(SamplingOptions):
    """The options that say what an audit covers, checked."""

    declared = declarations(ScopeOptions)
    # True if a report needs a picture of each finding.
    is_pictured = False
