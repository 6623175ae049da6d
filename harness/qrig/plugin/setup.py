"""Reading the rig and the campaign that pytest was given."""

import pytest

from qrig.campaign.rig_file import Rig, load_rig
from qrig.core.errors import InputError

_RIG = pytest.StashKey[Rig]()


def rig_of(config: pytest.Config) -> Rig:
    if _RIG not in config.stash:
        try:
            config.stash[_RIG] = load_rig(config.getoption("rig"))
        except InputError as error:
            raise pytest.UsageError(str(error)) from None
    return config.stash[_RIG]


def test_id(board: str) -> str:
    """What a test's parameters call a board. xdist's scheduler has nothing else to go by."""
    return f"board={board}"


def configure(config: pytest.Config) -> None:
    rig = rig_of(config)
    try:
        if config.getoption("campaign"):
            from qrig.plugin.campaign import CampaignPlugin

            config.pluginmanager.register(CampaignPlugin(config, rig), "qrig-campaign")
    except InputError as error:
        raise pytest.UsageError(str(error)) from None
    if config.getoption("dist", "no") != "no":
        from qrig.plugin.workers import WorkerPerBoard

        config.pluginmanager.register(WorkerPerBoard(config, rig), "qrig-workers")
