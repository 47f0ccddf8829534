"""Recorded JSON values: their file layout, and their comparison with a current result."""

import io
import json
import math
import re
from pathlib import Path

import pandas as pd

SNAPSHOT_DIRECTORY = Path(__file__).parent / "snapshots"
# Forecasts differ by up to 4e-6 between OpenBLAS kernels.
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-4, 1e-6
COORDINATE_TOLERANCE_DEGREES = 1e-7
DECIMAL_NUMBER = re.compile(r"(\d+\.\d+(?:e[-+]\d+)?)")


def serialize_table(table):
    """Return a DataFrame as {"columns": [...], "data": [rows]}, with null for a missing value."""
    return json.loads(table.to_json(orient="split", index=False, date_format="iso", default_handler=str))


def serialize_csv(text):
    return serialize_table(pd.read_csv(io.StringIO(text), keep_default_na=False, na_values=[""]))


def serialize_workbook(path):
    sheets = pd.read_excel(path, sheet_name=None, dtype=object, keep_default_na=False, na_values=[""])
    return {name: serialize_table(table) for name, table in sheets.items()}


def serialize_plan(text):
    """Return the output of `plan --json` without the version, which changes at each release."""
    plan = json.loads(text)
    del plan["version"]
    return plan


def format_json(value, indent=""):
    """Format a JSON value with one table row, record or line of text on each line, so that diffs are short."""
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    if not any(isinstance(child, dict | list) for child in children):
        return json.dumps(value, ensure_ascii=False)
    child_indent = indent + " "
    lines = [format_json(child, child_indent) for child in children]
    opening, closing = "[]"
    if isinstance(value, dict):
        lines = [f"{json.dumps(key, ensure_ascii=False)}: {line}" for key, line in zip(value, lines, strict=True)]
        opening, closing = "{}"
    body = ",\n".join(child_indent + line for line in lines)
    return f"{opening}\n{body}\n{indent}{closing}"


def iter_differences(actual, expected, path=""):
    """Yield a message for each value that differs by more than the tolerance."""
    if is_table(actual) and is_table(expected) and actual["columns"] == expected["columns"]:
        yield from iter_differences(list_records(actual), list_records(expected), path)
    elif isinstance(actual, dict) and isinstance(expected, dict):
        for key in sorted(actual.keys() ^ expected.keys()):
            yield f"{path}/{key}: {'unexpected' if key in actual else 'missing'} key"
        for key in filter(actual.__contains__, expected):
            yield from iter_differences(actual[key], expected[key], f"{path}/{key}")
    elif isinstance(actual, list) and isinstance(expected, list):
        if len(actual) != len(expected):
            yield f"{path}: expected {len(expected)} items; got {len(actual)}"
        for index, (actual_item, expected_item) in enumerate(zip(actual, expected, strict=False)):
            yield from iter_differences(actual_item, expected_item, f"{path}/{index}")
    elif not is_close(actual, expected, path):
        yield f"{path}: expected {expected!r}; got {actual!r}"


def is_table(value):
    return isinstance(value, dict) and value.keys() == {"columns", "data"}


def list_records(table):
    return [dict(zip(table["columns"], row, strict=True)) for row in table["data"]]


def is_close(actual, expected, path):
    if {type(actual), type(expected)} in ({float}, {float, int}):
        if re.search("longitude|latitude|/holes/", path, re.IGNORECASE):
            return abs(actual - expected) <= COORDINATE_TOLERANCE_DEGREES
        return math.isclose(actual, expected, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE)
    if isinstance(actual, str) and isinstance(expected, str):
        # Odd indices hold the decimal numbers, and even indices the text between them.
        actual_parts, expected_parts = DECIMAL_NUMBER.split(actual), DECIMAL_NUMBER.split(expected)
        # NumPy and pandas pad numbers with spaces, so the whitespace depends on the last digits.
        is_same_text = [part.split() for part in actual_parts[::2]] == [part.split() for part in expected_parts[::2]]
        return is_same_text and all(
            is_close(float(actual_number), float(expected_number), path)
            for actual_number, expected_number in zip(actual_parts[1::2], expected_parts[1::2], strict=True)
        )
    return type(actual) is type(expected) and actual == expected


def check_snapshot(name, actual, update=False, directory=SNAPSHOT_DIRECTORY):
    """Assert that `actual` matches the snapshot `name`. With `update`, rewrite a snapshot that differs."""
    path = directory / f"{name}.json"
    differences = ["no such file"]
    if path.exists():
        differences = list(iter_differences(actual, json.loads(path.read_text())))
    if differences and update:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(format_json(actual) + "\n")
        return
    summary = f"{len(differences)} differences from snapshot {name}; if intended, run with --update-snapshots"
    assert not differences, "\n".join([summary, *differences[:20]])
