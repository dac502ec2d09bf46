"""Compile the static site's Python ahead of time. precompile.js runs this under Pyodide.

A browser would otherwise compile every imported module on every visit.
"""

import compileall
import json
import marshal
import site
import sys
import zipfile
import zipimport
from importlib import import_module, invalidate_caches
from importlib.util import MAGIC_NUMBER
from pathlib import Path

# PEP 552: hash-based bytecode that is never checked against its source, whose timestamp unpacking changes.
UNCHECKED_HEADER = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
SITE_PACKAGES = Path(site.getsitepackages()[0])


def precompile_site(build_path: str, *initial_requests: str) -> None:
    """Read the archives in each `archives/GROUP/` under `build_path`, and write there:

    - `bytecode-GROUP.zip`, the bytecode of the modules that the group's tool imports;
    - `python_stdlib.zip`, in which the imported modules are bytecode;
    - `responses.json`, the handler's response to each of `initial_requests`.
    """
    build_directory = Path(build_path)
    sys.dont_write_bytecode = False
    groups = sorted(path.name for path in (build_directory / "archives").iterdir())
    for group in sorted(groups, key=lambda name: name != "core"):
        for archive_path in (build_directory / "archives" / group).iterdir():
            with zipfile.ZipFile(archive_path) as archive:
                archive.extractall(SITE_PACKAGES)
        invalidate_caches()
        if group == "core":
            if not compileall.compile_dir(SITE_PACKAGES / "dicewright", quiet=1):
                raise SyntaxError(f"dicewright does not compile on Python {sys.version}")
            handler = import_module("dicewright.web.handler")
            responses = {request: handler.handle(request) for request in initial_requests}
            (build_directory / "responses.json").write_text(json.dumps(responses))
            standard_bytecode = compile_imported_standard_modules()
        else:
            handler.load_tool(group)
        move_bytecode(build_directory / f"bytecode-{group}.zip")
    write_standard_library(build_directory / "python_stdlib.zip", standard_bytecode)


def move_bytecode(archive_path: Path) -> None:
    """Move every bytecode file in site-packages into a new archive."""
    with zipfile.ZipFile(archive_path, "w") as archive:
        for path in sorted(SITE_PACKAGES.rglob("*.pyc")):
            bytecode = UNCHECKED_HEADER + path.read_bytes()[len(UNCHECKED_HEADER) :]
            archive.writestr(str(path.relative_to(SITE_PACKAGES)), bytecode)
            path.unlink()


def compile_imported_standard_modules() -> dict[str, bytes]:
    """Return the bytecode of each module imported from the standard library's archive, by its source path."""
    bytecode_by_path = {}
    for module in list(sys.modules.values()):
        spec = getattr(module, "__spec__", None)
        if spec and isinstance(spec.loader, zipimport.zipimporter):
            source_path = spec.origin.removeprefix(f"{spec.loader.archive}/")
            bytecode_by_path[source_path] = UNCHECKED_HEADER + marshal.dumps(spec.loader.get_code(spec.name))
    return bytecode_by_path


def write_standard_library(archive_path: Path, bytecode_by_path: dict[str, bytes]) -> None:
    with (
        zipfile.ZipFile(zipfile.__spec__.loader.archive) as source,
        zipfile.ZipFile(archive_path, "w") as archive,
    ):
        for name in source.namelist():
            if name in bytecode_by_path:
                archive.writestr(f"{name}c", bytecode_by_path[name])
            else:
                archive.writestr(name, source.read(name))
