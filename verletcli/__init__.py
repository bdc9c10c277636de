"""Render, measure and guard Verlet physics animations.

The names here, and those in `verletcli.kit`, are the public interface; docs/python.md describes
it. Each is loaded on first use, so that importing the package is quick.
"""

from typing import TYPE_CHECKING

from verletcli.errors import VerletError, VerletWarning
from verletcli.support.lazy import lazy_names
from verletcli.version import VERSION as __version__

if TYPE_CHECKING:
    from verletcli.api.audit import audit, audit_each
    from verletcli.api.boards import info, list_boards, new_board
    from verletcli.api.golden import (
        add_golden,
        assert_golden,
        check_goldens,
        golden_cases,
        update_goldens,
    )
    from verletcli.api.measure import measure, measure_each
    from verletcli.api.play import play
    from verletcli.api.render import Clip, Rendered, render
    from verletcli.api.sweep import SweepRow, sweep
    from verletcli.api.trace import Step, trace
    from verletcli.auditing.findings import Audit
    from verletcli.golden.runner import GoldenResult
    from verletcli.meter.measurement import Measurement
    from verletcli.physics.backend import physics_is_compiled
    from verletcli.support.terminal import quote_command
else:
    _HOMES = {
        "api.audit": "audit audit_each",
        "api.boards": "info list_boards new_board",
        "api.golden": "add_golden assert_golden check_goldens golden_cases update_goldens",
        "api.measure": "measure measure_each",
        "api.play": "play",
        "api.render": "Clip Rendered render",
        "api.sweep": "SweepRow sweep",
        "api.trace": "Step trace",
        "auditing.findings": "Audit",
        "golden.runner": "GoldenResult",
        "meter.measurement": "Measurement",
        "physics.backend": "physics_is_compiled",
        "support.terminal": "quote_command",
    }
    __getattr__ = lazy_names(__name__, _HOMES)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Audit", "Clip", "GoldenResult", "Measurement", "Rendered", "Step", "SweepRow", "VerletError",
    "VerletWarning", "__version__", "add_golden", "assert_golden", "audit", "audit_each",
    "check_goldens", "golden_cases", "info", "list_boards", "measure", "measure_each", "new_board",
    "physics_is_compiled", "play", "quote_command", "render", "sweep", "trace", "update_goldens",
]  # fmt: skip
