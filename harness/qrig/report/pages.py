"""Filling in the HTML templates."""

import functools

import jinja2
from markupsafe import Markup

from qrig.report import wording
from qrig.report.plots.canvas import data_url
from qrig.report.section import AS_A_TABLE


@functools.cache
def _templates(package: str) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.ChoiceLoader(
            [jinja2.PackageLoader(each) for each in (package, "qrig.report")]
        ),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(counted=wording.counted, data_url=data_url, AS_A_TABLE=AS_A_TABLE)
    templates.filters["whole"] = wording.whole
    return templates


def render_page(template: str, package: str = "qrig.report", /, **values: object) -> Markup:
    """From the package's folder `templates`. It may use the report's style and macros."""
    return Markup(_templates(package).get_template(template).render(values))
