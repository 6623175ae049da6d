"""Campaigns, rigs and boards, from the keys that their files would have."""

from qrig.campaign.campaign_file import campaign_from
from qrig.campaign.rig_file import rig_from


def campaign_of(**keys):
    return campaign_from(keys)


def rig_of(**keys):
    return rig_from(keys)


def board_of(**keys):
    return rig_of(boards={"one": keys}).boards["one"]
