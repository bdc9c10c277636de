"""Adds the compiled kernels to a wheel or an editable install, where there is a C compiler."""

import os
import runpy
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileKernels(BuildHookInterface):
    def initialize(self, version, build_data):
        script = runpy.run_path(str(Path(self.root, "scripts", "compile_kernels.py")))
        self.scratch = tempfile.TemporaryDirectory()
        is_editable = version == "editable"
        root = Path(self.root if is_editable else self.scratch.name)
        try:
            modules = script["compile_into"](root)
        except Exception as error:
            if os.environ.get("VERLETCLI_MUST_COMPILE"):
                raise
            self.app.display_warning(f"verletcli will run interpreted, and slowly: {error}")
            return
        if not is_editable:
            build_data["force_include"] |= {str(root / path): path.as_posix() for path in modules}
            build_data.update(pure_python=False, infer_tag=True)
