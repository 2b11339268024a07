"""Makes `pip install .` bring the extras that bin/default_extras.py names for this machine."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class DefaultExtras(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        default_extras = runpy.run_path(str(Path(self.root, "bin", "default_extras.py")))["default_extras"]
        for extra in default_extras():
            metadata["dependencies"] += metadata["optional-dependencies"][extra]
