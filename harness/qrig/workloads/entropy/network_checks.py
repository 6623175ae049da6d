"""A campaign's networks: their names, and whether its other settings suit them."""

import re
from collections.abc import Mapping, Sequence

from qrig.core.names import choose, normalize
from qrig.core.networks import NO_RELAY, SHIPPED, Network
from qrig.core.profiles import FAST, PAPER
from qrig.workloads.entropy.sessions import CIPHERS, SESSIONS

MOST_NETWORKS = 100
# A network's name is part of its cells' names, where these mean something else.
_RESERVED = frozenset(
    map(normalize, (NO_RELAY, PAPER, FAST, *SESSIONS, *CIPHERS, "direct", "mixed"))
)
# The cookie, the server's flight and the last acknowledgement, and less than any handshake sends.
_ROUND_TRIPS, _FEWEST_BYTES = 3, 1000


def own_name(name: str) -> str:
    if not re.fullmatch(r"[^\W_][\w.%-]{0,39}", name):
        raise ValueError(
            f"{name[:60]!r} cannot name a network. Use up to 40 letters, digits, '-', '_', '.' "
            "and '%', and start with a letter or a digit."
        )
    if normalize(name) in map(normalize, SHIPPED):
        raise ValueError(f"{name!r} is a shipped network. Give yours another name.")
    if normalize(name) in _RESERVED:
        raise ValueError(f"{name!r} means something else in a cell's name. Choose another.")
    return name


def resolve(listed: Sequence[str] | None, own: Mapping[str, Network]) -> dict[str, Network | None]:
    """By proper name, in the order listed."""
    if len(set(map(normalize, own))) < len(own):
        raise ValueError("two networks' names differ only in case or punctuation. Rename one.")
    if own and not listed:
        raise ValueError(
            f'[networks] only defines them. To measure one, add network = "{next(iter(own))}" '
            "under [matrix]."
        )
    known: dict[str, Network | None] = {NO_RELAY: None, **SHIPPED, **own}
    try:
        names = [choose(typed, known, "network") for typed in listed or [NO_RELAY]]
    except ValueError as error:
        raise ValueError(f"matrix.network: {error}") from None
    return {name: known[name] for name in names}


def check_time(name: str, network: Network, timeout_s: float) -> None:
    least = _ROUND_TRIPS * 2 * network.delay_ms / 1000 + network.seconds_to_send(_FEWEST_BYTES)
    if least >= timeout_s:
        raise ValueError(
            f"on the network {name!r} a handshake takes over {least:.3g} s even if nothing is "
            f"lost, and timeout_s is {timeout_s:g}. Raise timeout_s."
        )
