"""`vibcore serve`: start the dashboard."""

import argparse
import os
import secrets
import socket
import time
import webbrowser
from pathlib import Path
from threading import Thread

from vibcore.cli.inputs import add_input_arguments, open_input
from vibcore.errors import InputError

LOOPBACK, EVERY_INTERFACE = "127.0.0.1", "0.0.0.0"
_PACKAGE = Path(__file__).parent.parent
APP = next(path for path in (_PACKAGE / "dashboard" / "app.py", _PACKAGE.parent / "app.py") if path.exists())


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, optional=True)
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free one from 8501")
    parser.add_argument("--no-browser", action="store_true", help="print the address without opening it")
    parser.add_argument("--share", action="store_true", help="offer the presentation view, read-only, by a secret link")
    parser.add_argument("--address", metavar="IP", help="with --share: listen on this address only")


def run(arguments: argparse.Namespace) -> None:
    if arguments.address and not arguments.share:
        raise InputError("--address needs --share: only the read-only view may be offered to other machines.")
    if arguments.port is not None and not 0 <= arguments.port <= 65535:
        raise InputError(f"--port {arguments.port} is not a port. Give a number up to 65535, such as 8501.")
    if arguments.file:
        os.environ["VIBCORE_OPEN"] = str(_site_file(arguments).resolve())
    secret = os.environ["VIBCORE_SHARE"] = secrets.token_urlsafe(24) if arguments.share else ""
    address = arguments.address or (EVERY_INTERFACE if arguments.share else LOOPBACK)
    options = [f"--server.address={address}", f"--server.baseUrlPath={secret}", "--logger.hideWelcomeMessage=true"]
    if arguments.port is not None:
        options.append(f"--server.port={arguments.port}")

    from streamlit.web import cli

    Thread(target=_announce, args=[address, secret, not arguments.no_browser], daemon=True).start()
    cli.main(["run", str(APP), *options], prog_name="streamlit")


def _site_file(arguments: argparse.Namespace) -> Path:
    """FILE, if it is a site. A table, or a site with more files, is first made into a site in the data folder."""
    from vibcore.files.site_file import is_site_file
    from vibcore.files.sites import site_for_table

    site = open_input(arguments)
    more = (arguments.blasts, arguments.receptors, arguments.pit, arguments.boundary, arguments.elevation)
    if is_site_file(arguments.file) and not any(more):
        return Path(arguments.file)
    return site_for_table(site, arguments.file)


def _announce(address: str, secret: str, open_browser: bool) -> None:
    import streamlit as st

    while not st.runtime.exists():  # By then the port is known, and listening.
        time.sleep(0.02)
    host = socket.gethostname() if address == EVERY_INTERFACE else f"[{address}]" if ":" in address else address
    link = f"http://{host}:{st.get_option('server.port')}/{secret}{'/' if secret else ''}"
    print(link, flush=True)
    if open_browser:
        webbrowser.open(link)
