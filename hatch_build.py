"""Bundle the page from web/ into wheels and sdists. Without Node.js, the package is built without the page."""

import shutil
import subprocess
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PAGE_DIRECTORY = "src/dicewright/web/page"


class PageBuildHook(BuildHookInterface):
    def initialize(self, version, build_data):
        root = Path(self.root)
        if (root / "PKG-INFO").exists() and (root / PAGE_DIRECTORY / "index.html").exists():
            return  # an sdist already contains the bundled page
        npm = shutil.which("npm")
        if npm and all(
            subprocess.run([npm, *arguments], cwd=root / "web").returncode == 0
            for arguments in (["ci", "--omit=dev"], ["run", "build"])
        ):
            return
        self.app.display_warning(
            "The page was not built: `dicewright serve` needs Node.js 26 at install time."
        )
