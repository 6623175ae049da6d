"""Prints a campaign's nox sessions as JSON: each one's name, and the glob of its cells."""

import json
import sys

from qrig.campaign import cells
from qrig.campaign.campaign_file import Campaign, load_campaign
from qrig.campaign.rig_file import Rig, load_rig
from qrig.core.errors import QrigError


def sessions_of(campaign: Campaign, rig: Rig | None = None) -> dict[str, str]:
    planned = cells.expand(campaign, rig or load_rig(None))
    return dict(campaign.planners[cell.kind.workload].session_of(cell) for cell in planned)


if __name__ == "__main__":
    try:
        json.dump(sessions_of(load_campaign(sys.argv[1], iterations=1)), sys.stdout)
    except QrigError as error:
        sys.exit(str(error))
