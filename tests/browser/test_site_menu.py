from playwright.sync_api import expect

from tests.browser.driver import settle
from vibcore.files.site_file import read_site, site_bytes, write_site
from vibcore.files.sites import example_path
from vibcore.site import Settings, Site


def menu(page, tab="This site"):
    settle(page)
    if not page.get_by_role("tab", name=tab).is_visible():
        page.locator(".st-key-site_menu button:visible").click()
    page.get_by_role("tab", name=tab).click()
    settle(page)


def shows(page, name):
    expect(page.locator(".st-key-site_menu")).to_contain_text(name)


def rename(page, name):
    menu(page)
    page.get_by_role("textbox", name="Name", exact=True).fill(name)
    page.keyboard.press("Enter")


def test_a_change_to_an_example_is_kept_in_a_copy_and_can_be_undone(page, serve, data_folder):
    before = example_path("quarry").read_bytes()
    page.goto(serve() + "data")
    menu(page)
    page.get_by_role("radio", name="US").click()
    shows(page, "Example quarry (my copy)")
    [copy] = data_folder.glob("*.gpkg")
    page.wait_for_url(f"**site={copy.name}")
    page.reload()
    shows(page, "(my copy)")
    menu(page)
    expect(page.get_by_role("radio", name="US")).to_be_checked()
    assert read_site(copy).settings.units == "us"
    page.get_by_role("button", name="Undo: US units").click()
    page.get_by_role("button", name="Undo: US units").wait_for(state="detached")
    menu(page)
    expect(page.get_by_role("button", name="Nothing to undo")).to_be_disabled()
    assert (read_site(copy).settings.units, example_path("quarry").read_bytes()) == ("metric", before)


def test_a_site_is_created_downloaded_reopened_and_switched(page, serve, tmp_path):
    page.goto(serve() + "data")
    menu(page, "Other sites")
    page.get_by_role("textbox", name="New site").fill("*North*")
    page.get_by_role("button", name="Create a quarry").click()
    shows(page, "*North*")
    menu(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the site file").click()
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)

    menu(page, "Other sites")
    upload = page.get_by_test_id("stPopoverBody").locator("input[type=file]")
    upload.set_input_files({"name": "cut.gpkg", "mimeType": "", "buffer": site_bytes(Site())[:9000]})
    expect(page.get_by_text("cut.gpkg is damaged")).to_be_visible()
    upload.set_input_files(saved)
    shows(page, "*North* 2")
    menu(page, "Other sites")
    page.get_by_role("button", name="Example quarry").click()
    shows(page, "Example quarry")


def test_a_second_tab_cannot_overwrite_the_first(page, serve, tmp_path):
    write_site(Site(settings=Settings(name="Start")), path := tmp_path / "site.gpkg")
    address, other = serve(path) + "data", page.context.new_page()
    for tab in (other, page):
        tab.goto(address)
        menu(tab)
    rename(page, "First")
    shows(page, "First")
    rename(other, "Second")
    expect(other.get_by_text("Not saved: this site has been changed")).to_be_visible()
    other.keyboard.press("Escape")
    other.get_by_role("button", name="Load the latest").click()
    shows(other, "First")
    menu(other)
    assert read_site(path).settings.name == "First"
