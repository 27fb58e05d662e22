"""Serve the marking page to this machine, and only to a browser that has its address.

The address holds a secret. It is no cookie, since a browser would send that to every
other server on 127.0.0.1 too.
"""

import asyncio
import contextlib
import secrets
import threading
import webbrowser
from pathlib import Path

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application

from shrinkbook.course.desk.views import (
    Answer,
    Asset,
    NotFound,
    Picture,
    Start,
    WholeNotebook,
    open_class,
)
from shrinkbook.course.notebooks import PICTURE
from shrinkbook.course.results.entries import Entries
from shrinkbook.course.results.folder import MarksFolder
from shrinkbook.course.results.publish import publish
from shrinkbook.course.results.roster import read_roster

MAX_REQUEST = 2**20  # bytes


def mark(folder: Path, *, browser: bool = True) -> list[str]:
    """Serve the page until Ctrl+C, then update the folder's table and feedback."""
    open_class(folder)  # a fault in the folder is reported before a page opens
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(_serve(folder, browser))
    roster = read_roster(folder)
    if roster is None:
        return ["Saved. Run shrinkbook grade again to add these marks to grades.csv."]
    out = MarksFolder(folder, roster.assignment)
    return [
        f"Updated grades.csv and the feedback in {folder}",
        *publish(out, roster, Entries(folder, roster)),
        "To fill in a gradebook, run shrinkbook grade again with --gradebook FILE",
    ]


async def _serve(folder: Path, browser: bool) -> None:
    sockets = bind_sockets(0, "127.0.0.1")
    host, token = f"127.0.0.1:{sockets[0].getsockname()[1]}", secrets.token_urlsafe(24)
    routes = {
        "": Start,
        r"(desk\.js|desk\.css|style\.css)": Asset,
        f"({PICTURE.pattern})": Picture,
        "answer": Answer,
        "notebook": WholeNotebook,
    }
    application = Application(
        [(f"/[^/]*/{path}", view) for path, view in routes.items()],
        default_handler_class=NotFound,
        log_function=lambda handler: None,  # the log would hold the secret
        folder=folder,
        host=host,
        token=token,
    )
    HTTPServer(application, max_body_size=MAX_REQUEST).add_sockets(sockets)
    address = f"http://{host}/{token}/"
    print(
        f"Mark at {address}\nEach mark is saved at once. Ctrl+C finishes.", flush=True
    )
    if browser:  # a browser in the terminal would keep this thread waiting
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    await asyncio.Event().wait()
