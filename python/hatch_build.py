"""Puts the engine into the package: it is built from the repository's TypeScript, with this platform's native code."""

import json
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import cast

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ENGINE = "firndb/engine"


class EngineHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, object]) -> None:
        is_wheel, scripts = self.target_name == "wheel", Path(self.root).parent / "scripts"
        if is_wheel:
            build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")
        # A source distribution brings its engine along.
        if (Path(self.root) / "src" / ENGINE / "node_modules").exists():
            return
        node = shutil.which("node")
        if node is None or not (scripts / "native-packages.mjs").exists():
            raise RuntimeError(
                "Build firndb in a clone of its repository, with Node 20.19 or later and npm on the PATH."
            )
        subprocess.run([node, scripts / "setup.mjs"], check=True)
        # An editable install finds the native packages in the repository.
        if version != "editable":
            packages = json.loads(subprocess.check_output([node, scripts / "native-packages.mjs"]))
            modules = f"{'' if is_wheel else 'src/'}{ENGINE}/node_modules"
            included = cast(dict[str, str], build_data["force_include"])
            included |= {folder: f"{modules}/{name}" for name, folder in packages.items()}
