"""Build the workbench as a static site, in which dicewright runs under Pyodide. Needs Node.js and pip.

python web/build_site.py site
python -m http.server --directory site
"""

import argparse
import hashlib
import io
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

WEB_DIRECTORY = Path(__file__).resolve().parent
PACKAGE_DIRECTORY = WEB_DIRECTORY.parent / "src" / "dicewright"
PYODIDE_DIRECTORY = WEB_DIRECTORY / "node_modules" / "pyodide"
PYODIDE_FILE_NAMES = "pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json"

# Every tool needs the group "core". Each other group is installed when the tool of that name is first used.
REQUIREMENTS_BY_GROUP = {
    "core": ["python-flint==0.9.0"],
    "match": ["numpy==2.6.0"],
    "formulas": ["sympy==1.14.0", "mpmath==1.3.0"],
}


def build_site(output_directory: Path) -> None:
    """Write the site to `output_directory`.

    Nothing is deleted, and file names contain a version or a hash, so pages of an earlier build keep working.
    """
    npm, node = shutil.which("npm"), shutil.which("node")
    if not (npm and node):
        sys.exit("Building the site needs Node.js 26 or later, with npm.")
    is_occupied = output_directory.is_file() or any(output_directory.glob("*"))
    if is_occupied and not (output_directory / "licences.txt").exists():
        sys.exit(f"{output_directory} holds something other than an earlier build. Name an empty directory.")
    subprocess.run([npm, "install", "--no-save"], cwd=WEB_DIRECTORY, check=True)
    with tempfile.TemporaryDirectory() as temporary_path:
        build_directory = Path(temporary_path)
        for group, requirements in REQUIREMENTS_BY_GROUP.items():
            download_wheels(requirements, build_directory / "archives" / group)
        with zipfile.ZipFile(build_directory / "archives" / "core" / "dicewright.zip", "w") as archive:
            for source_path in sorted(PACKAGE_DIRECTORY.rglob("*.py")):
                archive.write(source_path, source_path.relative_to(PACKAGE_DIRECTORY.parent))
        subprocess.run([node, WEB_DIRECTORY / "precompile.js", build_directory], check=True)
        manifest_path = build_directory / "manifest.json"
        manifest_path.write_text(json.dumps(publish_python_files(build_directory, output_directory)))
        subprocess.run([node, WEB_DIRECTORY / "build.js", output_directory, manifest_path], check=True)


def download_wheels(requirements: list[str], destination: Path) -> None:
    """Download the wheels of `requirements` that suit the installed Pyodide."""
    info = json.loads((PYODIDE_DIRECTORY / "pyodide-lock.json").read_bytes())["info"]
    target = ["--platform", f"pyemscripten_{info['abi_version']}_wasm32", "--python-version", info["python"]]
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
    subprocess.run([*pip, *target, "--dest", destination, *requirements], check=True)


def publish_python_files(build_directory: Path, output_directory: Path) -> dict[str, object]:
    """Copy Pyodide and the archives to `output_directory`, and return the manifest that build.js reads."""
    pyodide_name = "pyodide-" + json.loads((PYODIDE_DIRECTORY / "package.json").read_bytes())["version"]
    (output_directory / pyodide_name).mkdir(parents=True, exist_ok=True)
    for file_name in PYODIDE_FILE_NAMES:
        shutil.copy(PYODIDE_DIRECTORY / file_name, output_directory / pyodide_name)
    archives = {}
    for group in REQUIREMENTS_BY_GROUP:
        paths = [
            *sorted(build_directory.glob(f"archives/{group}/*")),
            build_directory / f"bytecode-{group}.zip",
        ]
        archives[group] = [publish_archive(path, output_directory) for path in paths]
    return {
        "pyodideDirectory": pyodide_name,
        "pyodidePaths": [f"{pyodide_name}/{file_name}" for file_name in PYODIDE_FILE_NAMES],
        "standardLibraryPath": publish_archive(build_directory / "python_stdlib.zip", output_directory),
        "archives": archives,
        "responses": json.loads((build_directory / "responses.json").read_bytes()),
    }


def publish_archive(path: Path, output_directory: Path) -> str:
    """Copy an archive and return its file name. One that is not a wheel is compressed and named by its hash."""
    if path.suffix == ".whl":
        return Path(shutil.copy(path, output_directory)).name
    buffer = io.BytesIO()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(buffer, "w") as archive:
        for name in source.namelist():
            # A ZipInfo has a fixed timestamp, so equal contents give equal hashes.
            archive.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    file_name = f"{path.stem}-{hashlib.sha256(buffer.getvalue()).hexdigest()[:8]}.zip"
    (output_directory / file_name).write_bytes(buffer.getvalue())
    return file_name


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("output_directory", type=Path, help="where to write the site")
    try:
        build_site(parser.parse_args().output_directory.resolve())
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)  # the subprocess has printed the cause
