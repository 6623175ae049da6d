"""What actionlint cannot know about the workflows. `make lint` runs that."""

import yaml

from support.paths import ROOT


def test_the_lab_workflow_is_guarded():
    workflow = yaml.safe_load((ROOT / ".github/workflows/lab.yml").read_text())
    (job,) = workflow["jobs"].values()
    assert "pull_request_target" not in workflow[True]  # YAML reads `on` as true
    assert "pull_request.head.repo.full_name == github.repository" in job["if"]
    assert job["concurrency"] == {"group": "qrig-lab", "cancel-in-progress": False}
    for other in ("tests", "zephyr"):
        assert "self-hosted" not in (ROOT / f".github/workflows/{other}.yml").read_text()
