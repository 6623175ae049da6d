"""A simulated pair of ETSI GS QKD 014 key managers. docs/qkd.md describes it."""

from qrig.workloads.qkd.kme.control import SimulatedKme, running_kme
from qrig.workloads.qkd.kme.folder import prepare_pki
from qrig.workloads.qkd.kme.settings import ALICE, BOB

__all__ = ["ALICE", "BOB", "SimulatedKme", "prepare_pki", "running_kme"]
