"""The manual's examples run in order and give their recorded output, and its links resolve."""

import doctest
import re
import shlex
import shutil
from collections import Counter
from pathlib import Path

import pyogrio
import pytest
import rasterio

from tests import reports
from tests.browser import driver
from tests.browser.visitor import visit
from tests.snapshot_files import serialize_csv, serialize_plan, serialize_workbook

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(python|sh|console)\n(.*?)^```", re.M | re.S)
CSV_COMMANDS = ("read", "predict", "fill", "waveform")


def iter_commands(language, block):
    """Yield the arguments of each `vibcore` command, and the output that a console block shows under it."""
    pattern = r"^\$ (.*)\n((?:[^$].*\n)*)" if language == "console" else r"^(.*)\n()"
    for line, documented_output in re.findall(pattern, block, re.M):
        if (arguments := shlex.split(line, comments=True))[:1] == ["vibcore"]:
            yield arguments[1:] or ["serve"], documented_output


def list_examples(page):
    """Return the page's code blocks that hold Python or a `vibcore` command."""
    blocks = EXAMPLE.findall(page.read_text())
    return [
        (language, block) for language, block in blocks if language == "python" or any(iter_commands(language, block))
    ]


def serialize_text(text):
    """Wrap each line in a list, so that a snapshot holds it on a line of its own."""
    return [[line] for line in text.splitlines()]


def summarize_file(path):
    """Return the results that a file from `vibcore report` holds."""
    match path.suffix:
        case ".html":
            summary = re.search(r'(?s)<section class="outcome.*?<div class="figures">.*?\n</div>', path.read_text())
            return reports.words(summary[0])
        case ".tif":
            with rasterio.open(path) as raster:
                bands = zip(raster.descriptions, raster.read().astype(float), strict=True)
                return {name: [float(band.min()), float(band.mean()), float(band.max())] for name, band in bands}
        case ".kml":
            layers = {name: pyogrio.read_dataframe(path, layer=name) for name, _ in pyogrio.list_layers(path)}
            return {name: dict(Counter(features["Name"])) for name, features in layers.items()}
        case ".xlsx":
            return {name: len(table["data"]) for name, table in serialize_workbook(path).items()}
    raise ValueError(f"no summary is defined for suffix {path.suffix!r}")


def serialize_output(arguments, stdout):
    if arguments[0] in CSV_COMMANDS:
        return serialize_csv(stdout)
    if arguments[0] == "report":
        return {"stdout": stdout, "file": summarize_file(Path(stdout.strip()))}
    if arguments[0] == "plan" and "--json" in arguments:
        return serialize_plan(stdout)
    if arguments[0] == "methods" and "gwo-elm" in arguments:
        # Only these lines are independent of the grey wolf search, whose result depends on the processor.
        return serialize_text("\n".join(re.findall(r"(?m)^ *(?:#|>|Empirical equation |ELM ).*", stdout)))
    return serialize_text(stdout)


def run_python_example(block, capsys):
    exec(block, namespace := {})
    stdout = capsys.readouterr().out
    if "fit_gwo_elm" not in block:
        return serialize_text(stdout)
    # The digits depend on the processor, so compare them with the function that the example fits.
    predictions, features = [float(number) for number in stdout.strip("[]\n").split()], namespace["x"][:3]
    assert predictions == pytest.approx(features[:, 0] / features[:, 2], abs=0.05)
    return len(predictions)


def fetch_first_page(arguments, data_directory, log_path):
    """Start `vibcore serve` on loopback, and return the pages that it offers and its headline."""
    address_options = ["--address=127.0.0.1"] if "--share" in arguments else []
    command = [*driver.SERVE, *arguments[1:], *address_options]
    with driver.server(command, data_directory, log_path) as url, visit(url) as tab:
        assert driver.status(url) == 200
        [headline] = [element.body for element in tab.run().all("html") if 'class="headline' in element.body]
        return {"pages": tab.pages, "headline": reports.words(headline)}


@pytest.mark.parametrize("page", list(filter(list_examples, PAGES)), ids=lambda page: page.name)
def test_examples_give_their_recorded_output(
    page, run_command, assert_snapshot, capsys, tmp_path, monkeypatch, data_folder
):
    shutil.copytree(ROOT / "data", tmp_path / "data", ignore=shutil.ignore_patterns("*.py", "__pycache__"))
    monkeypatch.chdir(tmp_path)
    outputs = {}
    for block_number, (language, block) in enumerate(list_examples(page), 1):
        if language == "python":
            outputs[f"{block_number}: python"] = run_python_example(block, capsys)
            continue
        for arguments, documented_output in iter_commands(language, block):
            key = f"{block_number}: vibcore {shlex.join(arguments)}"
            if arguments[0] == "serve":
                outputs[key] = fetch_first_page(arguments, data_folder, tmp_path / "log")
                continue
            stdout = run_command(*arguments)
            if documented_output:
                assert doctest.OutputChecker().check_output(documented_output, stdout, doctest.ELLIPSIS), stdout
            outputs[key] = serialize_output(arguments, stdout)
    assert_snapshot(f"docs/{page.stem}", outputs)


@pytest.mark.parametrize("page", PAGES, ids=lambda it: it.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
