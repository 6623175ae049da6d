"""The login service's pages."""

from http import HTTPStatus
from pathlib import Path

import jinja2

from qrig.services.json_server.messages import Reply

_FOLDER = Path(__file__).parent
ASSETS = {"/login.js": "text/javascript", "/login.css": "text/css"}
_TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(_FOLDER), autoescape=True)
_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    # In another site's frame, a user could be led to press the button unawares.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
}


def asset(route: str) -> Reply:
    text = (_FOLDER / route[1:]).read_text(encoding="utf-8")
    return Reply({}, text=text, headers={"Content-Type": f"{ASSETS[route]}; charset=utf-8"})


def page(status: HTTPStatus = HTTPStatus.OK, **values: str) -> Reply:
    text = _TEMPLATES.get_template("login.html").render(values)
    return Reply({}, status, text=text, headers=_HEADERS)
