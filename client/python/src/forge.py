"""Makes `forge` another name for `forge_beliefs`, with all its submodules.

PyPI's unrelated `forge` is a package, which Python prefers to this file. So the two can be installed side by side.
"""

import importlib
import importlib.util
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType

import forge_beliefs


def _real(name: str) -> str:
    return name.replace("forge", "forge_beliefs", 1)


class _Alias(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        real = importlib.util.find_spec(_real(name)) if name.startswith("forge.") else None
        return real and ModuleSpec(name, self, is_package=real.submodule_search_locations is not None)

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(_real(module.__name__))

    def get_code(self, name: str) -> CodeType:
        """For python -m."""
        return compile(f"import runpy; runpy.run_module({_real(name)!r}, run_name='__main__')", name, "exec")


sys.meta_path.insert(0, _Alias())
sys.modules[__name__] = forge_beliefs
