import io
import os
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

import vibcore
from tests.files import text, written
from tests.snapshot_files import check_snapshot
from vibcore.errors import InputError
from vibcore.files import uploads
from vibcore.readings.columns import NUMBERS
from vibcore.site import Site

ROOT = Path(__file__).parent.parent


def pytest_addoption(parser):
    parser.addoption("--update-snapshots", action="store_true", help="rewrite the snapshots that differ")


@pytest.fixture
def assert_snapshot(request):
    """`assert_snapshot(name, value)` compares a JSON value with tests/snapshots/NAME.json."""
    return partial(check_snapshot, update=request.config.getoption("--update-snapshots"))


@pytest.fixture(scope="session")
def field_data():
    """The folder of real measurements, which is not part of the project."""
    folder = Path(os.environ.get("VIBCORE_FIELD_DATA", ROOT.parent / "shared" / "data")).resolve()
    if not folder.is_dir():
        reason = f"no field data at {folder}: set VIBCORE_FIELD_DATA"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    return folder


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    """Keeps tests out of the user's own sites."""
    monkeypatch.setenv("VIBCORE_HOME", str(tmp_path / "sites"))
    return tmp_path / "sites"


@pytest.fixture
def command(capsys):
    """Runs `vibcore` in this process and gives its exit code, standard output and standard error."""
    from vibcore.cli import main

    def run(*words):
        code = main([str(word) for word in words])
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def run_command(command):
    """Run a `vibcore` command that must succeed, and return its standard output."""

    def run(*arguments):
        exit_code, stdout, stderr = command(*arguments)
        assert exit_code == 0, stderr
        return stdout

    return run


@pytest.fixture(params=["python", "command line", "dashboard"])
def read(request, tmp_path, command):
    """`read(content, **choices)` gives the table, or raises InputError with the message that the user sees."""

    def in_python(path, choices):
        return vibcore.read_table(path, **choices)

    def on_the_command_line(path, choices):
        words = []
        for option, value in choices.items():
            if option in ("units", "columns"):
                words += [f"--{option[:-1]}={name}={it}" for name, it in value.items()]
            elif option == "control_points":
                marks = text(["local_easting", "local_northing", "longitude", "latitude"], value)
                words += ["--control-points", written(tmp_path, "marks.csv", marks)]
            else:
                words += [f"--{option.replace('_', '-')}", {".": "point", ",": "comma"}.get(value, value)]
        code, out, said = command("read", path, *words)
        if code:
            assert (code, out) == (2, "")
            raise InputError(said)
        words = dict.fromkeys(["station", "blast_id", "censored", "excluded", "warning"], str)
        table = pd.read_csv(
            io.StringIO(out), converters=words, keep_default_na=False, na_values={it: [""] for it in NUMBERS}
        )
        return table.assign(time=pd.to_datetime(table["time"])) if "time" in table else table

    def in_the_dashboard(path, choices):
        parts = uploads.open_parts(path.name, path.read_bytes(), Site(), choices.get("encoding", ""))
        for part in parts:
            if part.sheet:
                part.answer(**choices)
        uploads.work_out(parts, Site())
        for part in parts:
            if isinstance(part.result, InputError):
                raise part.result
        return uploads.preview(Site(), uploads.imported(parts)).site.readings

    way = {"python": in_python, "command line": on_the_command_line, "dashboard": in_the_dashboard}[request.param]

    def read(content, **choices):
        name = "log.xlsx" if content[:2] == b"PK" else "log.csv"
        return way(written(tmp_path, name, content), choices)

    return read
