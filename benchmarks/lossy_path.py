"""Measures, on `host`, how handshakes bear a lossy path, and what the harness adds to a sample."""

import argparse
import contextlib
import math
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path

import qrig
from qrig.boards.host import target as host
from qrig.boards.host.settings import HostSettings
from qrig.core.cell import Cell
from qrig.core.networks import Network
from qrig.services.relay.control import running_relay
from qrig.services.relay.messages import Direction
from qrig.store.run_folder import open_run
from qrig.store.samples import Sample, read_samples
from qrig.workloads.entropy.credentials.server_files import read_server_files
from qrig.workloads.entropy.planner import DEFAULT_MTU
from qrig.workloads.entropy.rig_settings import ServerSettings
from qrig.workloads.entropy.sampler.routes import Route
from qrig.workloads.entropy.sampler.service import own_service

KEX, SIG = "ml-kem-512", "ml-dsa-44"
ONE_WAY_MS, TIMEOUT_S = 10, 10
LOSS_PERCENT, HANDSHAKES, FEWEST_COMPLETE = 5, 100, 99
MOST_SECONDS_FOR_A_LOSS, REPEATS = 0.5, 3
MOST_HARNESS_MS, QUICK_HANDSHAKES = 5, 300

Lost = Sequence[tuple[Direction, int]]


def samples_on(network: str, iterations: int, seed: int) -> list[Sample]:
    with tempfile.TemporaryDirectory() as folder:
        campaign = Path(folder, "campaign.toml")
        campaign.write_text(
            f"iterations = {iterations}\nboots = 1\ntimeout_s = {TIMEOUT_S}\n"
            f'[matrix]\nkex = "{KEX}"\nsig = "{SIG}"\nnetwork = "{network}"\n'
            f"[networks]\nperfect = {{}}\n"
            f"lossy = {{ delay_ms = {ONE_WAY_MS}, loss_percent = {LOSS_PERCENT} }}\n"
        )
        run = qrig.run_campaign(campaign, boards="host", seed=seed, out=Path(folder, "run"))
        return list(read_samples(open_run(run.folder).samples))


def completes_under_loss(seed: int) -> bool:
    complete = sum(sample["status"] == "ok" for sample in samples_on("lossy", HANDSHAKES, seed))
    print(
        f"At {LOSS_PERCENT}% loss each way, {complete} of {HANDSHAKES} handshakes completed "
        f"within {TIMEOUT_S} s. Wanted: {FEWEST_COMPLETE}."
    )
    return complete >= FEWEST_COMPLETE


@contextlib.contextmanager
def handshakes() -> Iterator[Callable[[Lost], dict[str, str]]]:
    cell = Cell(
        board="host",
        target="host",
        trial="handshake",
        kex=KEX,
        sig=SIG,
        verify=True,
        profile="fast",
        network="path",
    )
    image = host.TARGET.image(cell.profile)
    image.build()
    with (
        tempfile.TemporaryFile(buffering=0) as log,
        own_service(read_server_files(ServerSettings()), [cell], 1, DEFAULT_MTU, None) as service,
        # It must soon forget old clients, or one whose port came up again would lose nothing.
        running_relay(most_clients=2) as relay,
        host.TARGET.attach("host", HostSettings(), log) as device,
        device.boot(image) as agent,
    ):
        Route(service, relay).entrance(cell).point(agent, cell, 0, TIMEOUT_S)

        def handshake(lost: Lost) -> dict[str, str]:
            server = service.address, service.coaps_port
            relay.lead_to(server, Network(delay_ms=ONE_WAY_MS), lose=lost)
            reply = agent.ask("handshake", {"size": 32}, 3 * TIMEOUT_S)
            if relay.tally().lost != len(lost):
                sys.exit(f"The relay did not lose just {lost}, so this would measure nothing.")
            return reply

        yield handshake


def seconds_of(reply: dict[str, str]) -> float:
    """To the first response, because a loss can go on costing after the handshake."""
    return int(reply["first_response_time_ns"]) / 1e9 if reply["status"] == "ok" else math.inf


def recovers_quickly(_seed: int) -> bool:
    costs = []
    with handshakes() as handshake:
        clean = [handshake([]) for _ in range(10)]
        if any(reply["status"] != "ok" for reply in clean):
            sys.exit("A handshake failed with nothing lost.")
        usual = statistics.median(map(seconds_of, clean))
        counters: dict[Direction, str] = {"up": "tx_datagrams", "down": "rx_datagrams"}
        for direction, counter in counters.items():
            for index in range(min(int(reply[counter]) for reply in clean)):
                tries = [seconds_of(handshake([(direction, index)])) for _ in range(REPEATS)]
                # One failure is enough to fail the position.
                costs.append(math.inf if math.inf in tries else statistics.median(tries) - usual)
                shown = "never completed" if math.isinf(costs[-1]) else f"{costs[-1]:+.3f} s"
                print(f"  losing datagram {index + 1} {direction}: {shown}", flush=True)
    print(
        f"On a {2 * ONE_WAY_MS} ms round trip, one lost datagram costs "
        f"{statistics.median(costs):.3f} s at the median of {len(costs)} positions, and "
        f"{max(costs):.3f} s at the worst. Wanted: a median under {MOST_SECONDS_FOR_A_LOSS} s."
    )
    return statistics.median(costs) < MOST_SECONDS_FOR_A_LOSS and math.inf not in costs


def harness_ms(network: str, seed: int) -> float:
    """All the time from one sample to the next that is outside the board's own span."""
    first, *rest = samples = samples_on(network, QUICK_HANDSHAKES, seed)
    if any(sample["status"] != "ok" for sample in samples):
        sys.exit("A handshake failed with nothing lost.")
    began, ended = (datetime.fromisoformat(each["timestamp"]) for each in (first, rest[-1]))
    measured_us: float = sum(sample["first_response_time_us"] for sample in rest)
    return ((ended - began).total_seconds() * 1e3 - measured_us / 1e3) / len(rest)


def harness_is_light(seed: int) -> bool:
    direct, relayed = (harness_ms(network, seed) for network in ("none", "perfect"))
    print(
        f"The harness adds {direct:.2f} ms a sample, and {relayed:.2f} ms when it steers a relay. "
        f"Wanted: under {MOST_HARNESS_MS} ms."
    )
    return max(direct, relayed) < MOST_HARNESS_MS


def main() -> None:
    checks = {
        "completion": completes_under_loss,
        "recovery": recovers_quickly,
        "harness": harness_is_light,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="decides which datagrams are lost")
    parser.add_argument("--only", choices=checks, help="run one of the checks")
    options = parser.parse_args()
    chosen = [options.only] if options.only else list(checks)
    try:
        missed = [name for name in chosen if not checks[name](options.seed)]
    except qrig.QrigError as error:
        sys.exit(str(error))
    if missed:
        sys.exit(f"Missed: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
