"""An assessment as one HTML file, with no scripts and nothing to fetch."""

import jinja2

from qrig.report.plots.canvas import data_url
from qrig.tools.assess import plots, wording
from qrig.tools.assess.result import Assessment


def render(assessment: Assessment) -> str:
    # The run report lends its style sheet and its content policy.
    folders = [
        jinja2.PackageLoader("qrig", f"{each}/templates") for each in ("tools/assess", "report")
    ]
    templates = jinja2.Environment(
        loader=jinja2.ChoiceLoader(folders), autoescape=True, undefined=jinja2.StrictUndefined
    )
    return templates.get_template("assessment.html").render(
        assessment=assessment, wording=wording, plots=plots, data_url=data_url
    )
