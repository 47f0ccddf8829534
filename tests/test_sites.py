from dataclasses import replace

import pytest

from vibcore.demolition.job import new_site
from vibcore.errors import InputError
from vibcore.files.history import History
from vibcore.files.site_file import ChangedElsewhereError, read_site, site_bytes, write_site
from vibcore.files.sites import add_site, named, own_sites, receive_site, site_for_table
from vibcore.site import Settings, Site
from vibcore.sources import COLLAPSE, source_of


def test_a_taken_name_overwrites_nothing(data_folder):
    paths = [add_site(Site(limits=(f"permit:{n}",), settings=Settings(name="../North Pit"))) for n in (1, 2)]
    assert paths == [data_folder / "north-pit.gpkg", data_folder / "north-pit-2.gpkg"]
    found = [(site.settings.name, site.limits) for site in map(read_site, paths)]
    assert found == [("../North Pit", ("permit:1",)), ("../North Pit 2", ("permit:2",))]


def test_an_empty_demolition_site_stays_one():
    assert source_of(read_site(add_site(new_site())).readings) is COLLAPSE


def test_a_table_opened_again_finds_the_changes_made_since():
    path = site_for_table(Site(), "log.csv")
    write_site(named(Site(), "Renamed"), path)
    assert read_site(site_for_table(Site(), "log.csv")).settings.name == "Renamed"
    assert site_for_table(Site(limits=("permit:1",)), "log.csv") != path


def test_a_received_site_loses_its_tile_address_and_a_damaged_one_leaves_no_file():
    content = site_bytes(Site(limits=("permit:3",), settings=Settings(basemap="own", tile_url="tiles/{z}/{x}/{y}")))
    with pytest.raises(InputError, match="damaged"):
        receive_site("cut.gpkg", content[:9000])
    assert own_sites() == []
    site = read_site(receive_site("sent.gpkg", content))
    assert (site.limits, site.settings) == (("permit:3",), Settings())


def test_undo_goes_back_a_change_at_a_time_but_never_over_anothers():
    history = History(add_site(Site()))
    first = history.save(Site(limits=("permit:1",)), "one", history.latest())
    second = history.save(replace(first.site, limits=("permit:2",)), "two", first)
    with pytest.raises(ChangedElsewhereError):
        history.undo(first)
    undone = history.undo(second)
    assert (read_site(history.path).limits, [change.what for change in history.changes]) == (("permit:1",), ["one"])
    write_site(Site(limits=("permit:9",)), history.path)
    history.undo(undone)
    assert read_site(history.path).limits == ("permit:9",)
