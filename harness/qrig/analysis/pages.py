"""Filling in the HTML templates."""

import jinja2

from qrig.analysis import wording
from qrig.analysis.plots.canvas import data_url

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("qrig.analysis"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(counted=wording.counted, data_url=data_url)


def render_page(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)
