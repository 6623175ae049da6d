"""Filling in the HTML templates."""

import jinja2

from qrig.report import wording
from qrig.report.plots.canvas import data_url

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("qrig.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(counted=wording.counted, data_url=data_url)


def render_page(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)
