"""The import graph has no cycle and points down only, counting imports in functions and under TYPE_CHECKING."""

import ast
import shutil
import subprocess
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import dicewright

SOURCE_DIRECTORY = Path(dicewright.__file__).parent

# For each package, its members from the lowest layer to the highest. Members of one layer are independent.
LAYERS = {
    "dicewright": [
        {"limits"},
        {"core"},
        {"symbolic", "inputs"},
        {"api"},
        {"anydice", "notation"},
        {"plans", "design", "formulas"},
        {"analysis"},
        {"render"},
        {"web"},
        {"cli"},
        {"__main__"},
    ],
    "dicewright.core": [{"errors"}, {"budget"}, {"distribution"}, {"ops"}, {"pools"}],
    "dicewright.anydice": [{"syntax"}, {"runtime"}, {"backends"}, {"dispatcher", "parameters"}, {"program"}],
}

MODULE_PATHS = {
    ".".join(path.relative_to(SOURCE_DIRECTORY.parent).with_suffix("").parts): path
    for path in SOURCE_DIRECTORY.rglob("*.py")
    if path != SOURCE_DIRECTORY / "__init__.py"
}


def find_imported_modules(module):
    for node in ast.walk(ast.parse(MODULE_PATHS[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


IMPORT_GRAPH = {module: MODULE_PATHS.keys() & find_imported_modules(module) for module in MODULE_PATHS}


def get_member_name(package, module):
    """Return the direct member of `package` that contains `module`, or None."""
    return module.removeprefix(f"{package}.").partition(".")[0] if module.startswith(f"{package}.") else None


def test_every_top_level_module_has_a_layer():
    members = {get_member_name("dicewright", module) for module in MODULE_PATHS}
    assert members <= set().union(*LAYERS["dicewright"])


@pytest.mark.parametrize("package", LAYERS)
def test_imports_point_to_lower_layers(package):
    layer_indices = {member: index for index, layer in enumerate(LAYERS[package]) for member in layer}
    upward_imports = [
        f"{module} imports {imported_module}"
        for module, imported_modules in IMPORT_GRAPH.items()
        for imported_module in imported_modules
        if (importer := get_member_name(package, module)) in layer_indices
        and (imported := get_member_name(package, imported_module)) in layer_indices
        and importer != imported
        and layer_indices[imported] >= layer_indices[importer]
    ]
    assert upward_imports == []


def test_imports_have_no_cycle():
    assert set(TopologicalSorter(IMPORT_GRAPH).static_order()) == MODULE_PATHS.keys()


def test_source_compiles_for_the_python_of_pyodide(tmp_path):
    if not (interpreter := shutil.which("python3.14")):
        pytest.skip("python3.14 is not installed")
    command = [interpreter, "-X", f"pycache_prefix={tmp_path}", "-m", "compileall", "-q", SOURCE_DIRECTORY]
    process = subprocess.run(command, capture_output=True, text=True)
    assert (process.returncode, process.stdout, process.stderr) == (0, "", "")
