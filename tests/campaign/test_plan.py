from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qrig import InputError
from qrig.campaign.campaign_file import load_campaign
from qrig.campaign.cells import expand
from qrig.campaign.plan import plan
from qrig.campaign.rig_file import load_rig


def paper(only=None):
    return expand(load_campaign("paper"), load_rig(None), only)


def test_the_paper_campaign_is_the_studys_matrix():
    cells = paper()
    assert load_campaign("paper").iterations == 100
    assert len({cell.name for cell in cells}) == len(cells)
    # Two boards and two profiles of 3 x 2 x 2 configurations and plain CoAP.
    expected = {"handshake": 52, "request": 52, "refill": 52, "pool": 60}
    assert Counter(cell.trial for cell in cells) == expected


@pytest.mark.parametrize(
    ("glob", "count"),
    [
        ("handshake", 52),
        ("RV32/handshake", 26),
        ("p256", 48),  # not the cells that only have ecdsa-p256
        ("ml-kem-512+ml-dsa-44+verify", 12),
        ("host/handshake/*ml-dsa*/fast", 6),
        ("host/pool/both/256/paper", 1),
    ],
)
def test_only(glob, count):
    assert len(paper(glob)) == count


def test_only_must_match_something():
    with pytest.raises(InputError, match="matches no cell"):
        paper("kem")


@given(st.integers(1, 40), st.integers(1, 9), st.integers(0, 2**53))
def test_every_iteration_is_planned_once_and_spread_over_the_boots(iterations, boots, seed):
    cells = paper("none")
    planned = list(plan(cells, iterations, boots, seed))
    for cell in cells:
        blocks = [block for boot in planned for block in boot.blocks if block.cell == cell]
        assert [i for block in blocks for i in block.iterations] == list(range(iterations))
        sizes = [len(block.iterations) for block in blocks]
        assert len(sizes) == min(boots, iterations)
        assert max(sizes) - min(sizes) <= 1
    for boot in planned:
        assert {(b.cell.board, b.cell.profile) for b in boot.blocks} == {
            (boot.board, boot.contents.profile)
        }


def test_the_seed_alone_decides_the_order():
    def orders(seed):
        return [
            tuple(b.cell for b in boot.blocks) for boot in plan(paper("host/*/fast"), 100, 5, seed)
        ]

    assert orders(1) == orders(1)
    assert len({*orders(1), *orders(2)}) == 10
