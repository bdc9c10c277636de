"""Render, measure and guard Verlet physics animations.

The names here, and those in `verletcli.kit`, are the public interface; docs/python.md introduces
it. They are listed in __init__.pyi, which both editors and lazy_loader read. Each is loaded on
first use, so that importing the package is quick.
"""

import lazy_loader

from verletcli.version import VERSION as __version__

__getattr__, _, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ += ["__version__"]


def __dir__() -> list[str]:
    return __all__
