"""A run's networks: their settings, and the series that they form."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from qrig.core.networks import Network
from qrig.report.results import Results
from qrig.report.section import Finding
from qrig.report.table import TextTable
from qrig.report.wording import MISSING

# Beyond this, the relay's own delay could pass for a difference between algorithms.
_MOST_LATE_US = 1000


@dataclass(frozen=True)
class Sweep:
    """Networks that differ in one setting alone, mildest first."""

    setting: str  # loss or rate
    otherwise: str  # what they share
    steps: dict[str, str]  # by name, such as "5%"

    @property
    def heading(self) -> str:
        return f"By {self.setting}, with {self.otherwise}"


def _rate(network: Network) -> str:
    return f"{network.rate_mbit:g} Mbit/s" if network.rate_mbit else "no limit"


def _loss(network: Network) -> str:
    return f"{network.loss_percent:g}%"


def _described(network: Network, without: str) -> str:
    jitter = f" ± {network.jitter_ms:g}" if network.jitter_ms else ""
    parts = {
        "delay": f"{network.delay_ms:g}{jitter} ms each way",
        "loss": f"{_loss(network)} loss" if network.loss_percent else "no loss",
        "rate": _rate(network) if network.rate_mbit else "",
        "order": f"{network.reorder_percent:g}% held back {network.reorder_ms:g} ms"
        * (network.reorder_percent > 0),
        "mtu": f"an MTU of {network.mtu:,}" * (network.mtu != Network().mtu),
    }
    return ", ".join(words for part, words in parts.items() if words and part != without)


_SWEPT: dict[str, tuple[str, Callable[[Network], float], Callable[[Network], str]]] = {
    "loss": ("loss_percent", lambda network: network.loss_percent, _loss),
    "rate": ("rate_mbit", lambda network: network.seconds_to_send(0), _rate),
}


def sweeps(networks: Mapping[str, Network]) -> Iterator[Sweep]:
    for setting, (key, harshness, label) in _SWEPT.items():
        alike: dict[str, dict[str, str]] = {}
        for name in sorted(networks, key=lambda each: harshness(networks[each])):
            rest = networks[name].model_dump_json(exclude={key})
            alike.setdefault(rest, {})[name] = label(networks[name])
        for steps in alike.values():
            if len(set(steps.values())) > 1:
                yield Sweep(setting, _described(networks[next(iter(steps))], setting), steps)


def network_table(results: Results) -> TextTable:
    columns = ["Network", "Delay, ms", "Jitter, ± ms", "Loss", "Held back", "Rate", "MTU"]
    table = TextTable("Networks, as the relay imitated them", columns)
    table.notes.append(
        "Each setting applies to each direction, so a round trip takes the delay twice. Packets "
        "are lost independently, never in bursts. The board's own path to the relay comes on top."
    )
    for name, network in results.manifest.networks.items():
        held = f"{network.reorder_percent:g}% by {network.reorder_ms:g} ms"
        fields = [name, f"{network.delay_ms:g}", f"{network.jitter_ms:g}", _loss(network)]
        fields += [held if network.reorder_percent else MISSING, _rate(network)]
        table.add("", *fields, f"{network.mtu:,}")
    return table


def network_caveats(results: Results) -> Iterator[Finding]:
    manifest = results.manifest
    mtu = manifest.campaign.get("mtu", 1400)
    if small := [name for name, each in manifest.networks.items() if len(each.packets(mtu)) > 1]:
        text = (
            f"The MTU of {', '.join(small)} is too small for datagrams of {mtu:,} bytes. The relay "
            "counts them as IP fragments, and loses a datagram with any of its fragments."
        )
        yield Finding("fragments", text, networks=small)
    for name, board in manifest.boards.items():
        found = [each for r in results.of(name) if (each := r.estimates.get("relay_late_us"))]
        late, count = sum((e.values > _MOST_LATE_US).sum() for e in found), sum(e.n for e in found)
        if board.cost == "time_us" and late > count / 10:
            text = (
                f"Board {name}: in {late / count:.0%} of the relayed samples the relay was itself "
                f"over {_MOST_LATE_US / 1000:g} ms late with a datagram. Use a quieter machine."
            )
            yield Finding("late-relay", text, board=name, share=late / count)
