"""`make` builds .venv with a supported Python, and the files that name a version agree."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CURRENT_PYTHON = f'#!/bin/sh\nexec "{sys.executable}" "$@"\n'
# Runs the code after -c while it reports version 3.11.
OLD_PYTHON = f'#!/bin/sh\nexec "{sys.executable}" -c "import sys; sys.version_info = (3, 11, 9); $2"\n'
# -S hides site-packages, as when the interpreter behind a .venv is upgraded in place.
PYTHON_WITHOUT_PACKAGES = f'#!/bin/sh\nexec "{sys.executable}" -I -S "$@"\n'
requires_make = pytest.mark.skipif(not shutil.which("make") or os.name != "posix", reason="needs make and sh")


def write_script(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    path.chmod(0o755)


@pytest.fixture
def clone(tmp_path):
    """The set-up files, beside a .venv whose installation finished but which has no interpreter."""
    for name in ("Makefile", "pyproject.toml", "requirements.txt"):
        shutil.copy2(ROOT / name, tmp_path)
    (tmp_path / ".venv").mkdir()
    for name in ("pyvenv.cfg", "run.done"):
        (tmp_path / ".venv" / name).touch()
    return tmp_path


def run_make(directory, *arguments, python3=CURRENT_PYTHON, python3_15=OLD_PYTHON):
    write_script(directory / "bin" / "python3", python3)
    write_script(directory / "bin" / "python3.15", python3_15)
    # An enclosing `make test PYTHON=...` must not pass its variables on.
    environment = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "PYTHON")}
    environment["PATH"] = f"{directory / 'bin'}{os.pathsep}{environment['PATH']}"
    return subprocess.run(["make", *arguments], cwd=directory, env=environment, capture_output=True, text=True)


@requires_make
@pytest.mark.parametrize("interpreter", [OLD_PYTHON, PYTHON_WITHOUT_PACKAGES, None], ids=["old", "upgraded", "removed"])
def test_unusable_venv_is_rebuilt_and_installed_from_wheels(clone, interpreter):
    if interpreter:
        write_script(clone / ".venv" / "bin" / "python", interpreter)
    commands = run_make(clone, "--dry-run", "run").stdout
    assert re.search(r"python3 -m venv --clear \.venv\n.* pip install .*--only-binary :all: -r requirements", commands)
    assert "--quiet" not in commands


@requires_make
def test_old_venv_is_replaced_using_python3_15_and_then_kept(clone):
    write_script(clone / ".venv" / "bin" / "python", OLD_PYTHON)
    result = run_make(clone, ".venv/pyvenv.cfg", python3=OLD_PYTHON, python3_15=CURRENT_PYTHON)
    assert result.returncode == 0, result.stderr
    assert not (clone / ".venv" / "run.done").exists()
    (clone / ".venv" / "run.done").touch()
    assert run_make(clone, "--question", ".venv/run.done").returncode == 0


@requires_make
def test_old_python_is_refused_before_the_venv_is_cleared(clone):
    result = run_make(clone, "run", python3=OLD_PYTHON)
    assert result.returncode == 2
    assert "needs Python 3.15" in result.stderr
    assert (clone / ".venv" / "run.done").exists()


def test_every_file_names_the_required_python_version():
    version = (ROOT / ".python-version").read_text().strip()
    assert tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"] == f">={version}"
    for name in ("Makefile", "README.md", "docs/speed.md"):
        minor_versions = re.findall(
            r"(?i)(?:python|py -|python-version|version_info < \() ?3[.,] ?(\d+)", (ROOT / name).read_text()
        )
        assert {f"3.{minor}" for minor in minor_versions} == {version}, name
