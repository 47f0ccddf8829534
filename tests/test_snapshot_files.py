"""The snapshot comparison detects each kind of change, and ignores floating-point noise."""

import pytest

from tests.snapshot_files import check_snapshot

RECORDED = {
    "charge_kg": 19.71,
    "count": 100_000,
    "is_simulated": True,
    "headline": "All 14 stay under 1.25 mm/s",
    "table": {"columns": ["longitude", "bound"], "data": [[140.0797, 1.5], [140.0802, None]]},
}


@pytest.fixture
def directory(tmp_path):
    check_snapshot("example", RECORDED, update=True, directory=tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "change",
    [
        {"charge_kg": 19.72},
        {"charge_kg": None},
        {"charge_kg": float("nan")},
        {"count": 100_001},
        {"is_simulated": 1},
        {"headline": "All 13 stay under 1.25 mm/s"},
        {"headline": "All 14 stay under 1.26 mm/s"},
        {"new_key": 1},
        {"table": {"columns": ["longitude", "median"], "data": [[140.0797, 1.5], [140.0802, None]]}},
        {"table": {"columns": ["longitude", "bound"], "data": [[140.07971, 1.5], [140.0802, None]]}},
        {"table": {"columns": ["longitude", "bound"], "data": [[140.0797, 1.5]]}},
    ],
    ids=str,
)
def test_changed_value_fails_and_is_named(directory, change):
    with pytest.raises(AssertionError, match=f"/{next(iter(change))}"):
        check_snapshot("example", RECORDED | change, directory=directory)


def test_missing_snapshot_fails(directory):
    with pytest.raises(AssertionError, match="no such file"):
        check_snapshot("other", RECORDED, directory=directory)


def test_update_rewrites_only_a_snapshot_that_differs(directory):
    recorded_text = (directory / "example.json").read_text()
    check_snapshot("example", RECORDED | {"charge_kg": 19.7101}, update=True, directory=directory)
    assert (directory / "example.json").read_text() == recorded_text
    check_snapshot("example", RECORDED | {"charge_kg": 18.5}, update=True, directory=directory)
    assert (directory / "example.json").read_text() == recorded_text.replace("19.71", "18.5")
