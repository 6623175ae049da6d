"""A campaign's cells, divided among nox's sessions."""

from hypothesis import given, reject
from hypothesis import strategies as st

from qrig.campaign import cells
from qrig.campaign.sessions import sessions_of
from qrig.core import algorithms, profiles
from qrig.core.errors import InputError
from qrig.core.operations import EVERY_OP
from qrig.core.workload import trials, workloads
from support.settings import campaign_of, rig_of


def some(values):
    return st.lists(st.sampled_from(list(values)), min_size=1, max_size=3)


def keys_of_other_workloads():
    if "qkd" in workloads():
        from qrig.workloads.qkd.dimensions import COMBINERS, TLS_VERSIONS

        yield from {"tls": some(TLS_VERSIONS), "combiner": some(COMBINERS)}.items()
    if "primitives" in workloads():
        from qrig.workloads.primitives.algorithms import IMPLEMENTATIONS

        yield "implementation", some(IMPLEMENTATIONS)


@given(
    some(trials()),
    st.fixed_dictionaries(
        {},
        optional={
            "kex": some(algorithms.KEY_EXCHANGES),
            "sig": some(algorithms.SIGNATURES),
            "verify": some([True, False]),
            "profile": some(profiles.SHIPPED),
            "algorithm": some(["*", "kyber-512", "ml-kem-512", "ml-dsa-87", "falcon-*"]),
            "op": some([*EVERY_OP, "unlock", "login"]),
            **dict(keys_of_other_workloads()),
        },
    ),
)
def test_the_sessions_cover_every_cell_once(trials, matrix):
    table = {"trials": trials, "matrix": matrix, "pool_sizes": 32}
    rig = rig_of(boards={"none": {"target": "host"}})
    try:
        campaign = campaign_of(**table)
        globs = sessions_of(campaign).values()
    except InputError:
        reject()
    chosen = [cell.name for glob in globs for cell in cells.expand(campaign, rig, glob)]
    assert sorted(chosen) == sorted(cell.name for cell in cells.expand(campaign, rig))
