"""Render, measure and guard Verlet physics animations.

The names here, and those in `verletcli.kit`, are the public interface; docs/python.md describes
it. Each is loaded on first use, so that importing the package is quick.
"""

from typing import TYPE_CHECKING

from verletcli.errors import VerletError, VerletWarning
from verletcli.running.lazy import lazy_names
from verletcli.version import VERSION as __version__

if TYPE_CHECKING:
    from verletcli.api.auditing import audit, audit_each
    from verletcli.api.boards import info, list_boards, new_board
    from verletcli.api.goldens import (
        add_golden,
        assert_golden,
        check_goldens,
        golden_cases,
        update_goldens,
    )
    from verletcli.api.measuring import measure, measure_each
    from verletcli.api.playing import play
    from verletcli.api.rendering import Clip, Rendered, render
    from verletcli.api.sweeping import SweepRow, sweep
    from verletcli.api.tracing import Step, trace
    from verletcli.auditing.findings import Audit
    from verletcli.golden.runner import GoldenResult
    from verletcli.meter.measurement import Measurement
    from verletcli.physics.engine import physics_is_compiled
    from verletcli.running.shell import quote_command
else:
    _HOMES = {
        "api.auditing": "audit audit_each",
        "api.boards": "info list_boards new_board",
        "api.goldens": "add_golden assert_golden check_goldens golden_cases update_goldens",
        "api.measuring": "measure measure_each",
        "api.playing": "play",
        "api.rendering": "Clip Rendered render",
        "api.sweeping": "SweepRow sweep",
        "api.tracing": "Step trace",
        "auditing.findings": "Audit",
        "golden.runner": "GoldenResult",
        "meter.measurement": "Measurement",
        "physics.engine": "physics_is_compiled",
        "running.shell": "quote_command",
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
