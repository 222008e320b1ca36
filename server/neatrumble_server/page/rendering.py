"""From a view's name to its HTML. Every value is escaped, and the browser may fetch nothing."""

import base64
import hashlib
from collections.abc import Mapping
from functools import cache
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup

from neatrumble_server.library.database import Database, Unavailable
from neatrumble_server.library.names import AUTO
from neatrumble_server.page import words
from neatrumble_server.page.scene import Scene
from neatrumble_server.page.views import VIEWS, Missing, Visit
from neatrumble_server.training.then_and_now import AGES
from neatrumble_shared.colours import PLAYER_COLOURS
from neatrumble_shared.errors import UserError


class Document(NamedTuple):
    status: HTTPStatus
    html: bytes


def _link(view: str, **query: object) -> str:
    """Links are relative, so that the key stands in no page."""
    given = urlencode({name: value for name, value in query.items() if value})
    return f"./{view}?{given}" if given else f"./{view}"


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    style = templates.get_template("style.css").render(colours=PLAYER_COLOURS.values())
    templates.globals |= {"style": Markup(style), "link": _link, "AGES": AGES, "AUTO": AUTO}
    templates.filters |= {f.__name__: f for f in (words.ago, words.counted, words.date, words.odds)}
    return templates


@cache
def security_headers() -> dict[str, str]:
    """For every answer to a browser."""
    style = hashlib.sha256(str(_templates().globals["style"]).encode())
    return {
        "Content-Security-Policy": (
            f"default-src 'none'; style-src 'sha256-{base64.b64encode(style.digest()).decode()}'; "
            "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
        ),
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
        "X-Robots-Tag": "noindex",
    }


def prepare() -> None:
    """Compile every template, so that no visitor waits for it."""
    for name in _templates().list_templates(["html"]):
        _templates().get_template(name)


def notice(status: HTTPStatus, title: str, text: str) -> Document:
    """A page that knows nothing of the server."""
    return Document(status, _fill("notice", title=title, text=text))


def render(database: Database, scene: Scene, view: str, query: Mapping[str, str]) -> Document:
    visit = Visit(scene, query, database)
    try:
        if view not in VIEWS:
            raise Missing("There is no such view.")
        values = VIEWS[view](visit)
    except Unavailable:  # whose message says where the library is
        status, text = HTTPStatus.SERVICE_UNAVAILABLE, "The library cannot be read. Try again soon."
    except UserError as fault:
        status, text = HTTPStatus.NOT_FOUND, str(fault)
    else:
        html = _fill(view, scene=scene, view=view, span=visit.span, **values)
        return Document(HTTPStatus.OK, html)
    return Document(status, _fill("missing", scene=scene, view="", title=status.phrase, text=text))


def _fill(template: str, **values: object) -> bytes:
    return _templates().get_template(f"{template}.html").render(values).encode()
