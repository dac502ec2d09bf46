import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

REPOSITORY_ROOT = Path(__file__).parents[2]
INDEX_PATH = "dicewright/web/page/index.html"


@pytest.fixture
def checkout(tmp_path):
    """A copy of the sources without build products."""
    ignore_build_products = shutil.ignore_patterns("node_modules", "page", "__pycache__")
    for directory in "src", "web", "docs":
        shutil.copytree(REPOSITORY_ROOT / directory, tmp_path / directory, ignore=ignore_build_products)
    for file_name in "pyproject.toml", "hatch_build.py", "README.md", "LICENSE", ".gitignore":
        shutil.copy(REPOSITORY_ROOT / file_name, tmp_path)
    return tmp_path


def build_distribution(directory, target, search_path):
    command = [sys.executable, "-m", "hatchling", "build", "--target", target]
    subprocess.run(command, cwd=directory, env={**os.environ, "PATH": search_path}, check=True)
    [distribution_path] = (directory / "dist").iterdir()
    return distribution_path


def list_wheel_built_without_node(directory):
    with zipfile.ZipFile(build_distribution(directory, "wheel", "")) as wheel:
        return wheel.namelist()


def test_a_build_without_node_omits_only_the_page(checkout):
    names = list_wheel_built_without_node(checkout)
    assert "dicewright/web/server.py" in names
    assert INDEX_PATH not in names


def test_a_wheel_built_from_an_sdist_contains_the_page(node, checkout):
    with tarfile.open(build_distribution(checkout, "sdist", os.environ["PATH"])) as sdist:
        assert not [name for name in sdist.getnames() if "node_modules" in name]
        sdist.extractall(checkout / "unpacked", filter="data")
    [source_directory] = (checkout / "unpacked").iterdir()
    assert INDEX_PATH in list_wheel_built_without_node(source_directory)
