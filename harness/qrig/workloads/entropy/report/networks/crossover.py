"""The report's section on where post-quantum's larger flights lose to classical ones."""

from collections.abc import Mapping, Sequence

from qrig.report import wording
from qrig.report.plots.curves import CurvePanel, Curves, Mark
from qrig.report.results import Results, one_boot_remark
from qrig.report.section import Exhibit, Finding, Section
from qrig.report.table import TextTable
from qrig.report.tables import cost_unit
from qrig.report.wording import MISSING
from qrig.store.manifest import BoardRecord
from qrig.workloads.entropy.report.networks.comparisons import (
    FEWEST_LOSSES,
    NetworkResult,
    Series,
    compare_series,
)
from qrig.workloads.entropy.report.networks.definitions import (
    Sweep,
    network_caveats,
    network_table,
    sweeps,
)
from qrig.workloads.entropy.report.networks.sentences import findings

_VERDICTS = (
    "Verdicts allow for every row (Holm), so they are stricter than the intervals and than a "
    "ranking on one network. A side is not called faster if it failed more often, or if the "
    f"network loses packets and fewer than {FEWEST_LOSSES} of its handshakes met a loss."
)


def _meaning(board: BoardRecord) -> str:
    if board.cost == "instructions":
        return (
            "This board counts instructions and never time. They show the work that repeated "
            "datagrams add, but not the waiting, so no crossover in time can be read from them."
        )
    if board.simulated:
        return "This board is simulated, so its times support no crossover."
    if board.runs_linux:
        return (
            "On a Linux machine computing is nearly free, so these figures show what the larger "
            "flights cost on the network. They are not a microcontroller's crossover: there the "
            "algorithms' computing can differ by far more, and moves it either way."
        )
    return "This holds for this board, build and retransmission timer, and independent losses."


def _mark(compared: NetworkResult | None) -> Mark | None:
    if compared is None:
        return None
    sides = compared.sides
    completed = " v. ".join(f"{side.valid}/{side.taken}" for side in sides)
    remark = f"completed {completed}" * any(side.failed for side in sides)
    if compared.ratio is None:
        return Mark(None, None, compared.is_decided, remark)
    return Mark(compared.ratio.value, compared.ratio.interval(), compared.is_decided, remark)


def _panel(
    heading: str, steps: Mapping[str, str], found: Sequence[Series], *, joined: bool
) -> CurvePanel:
    curves = {each.name: [_mark(each.by_network.get(name)) for name in steps] for each in found}
    return CurvePanel(heading, list(steps.values()), curves, joined)


def _plot(
    title: str, found: Sequence[Series], swept: Sequence[Sweep], names: Sequence[str]
) -> Curves:
    panels = [_panel(sweep.heading, sweep.steps, found, joined=True) for sweep in swept]
    if others := {name: name for name in names if not any(name in s.steps for s in swept)}:
        panels.append(_panel("By network", others, found, joined=False))
    return Curves(title, "mean time ÷ classical's", panels)


def _crossover(results: Results, board: str, found: Sequence[Series]) -> Exhibit:
    manifest, record = results.manifest, results.manifest.boards[board]
    cells = [side for series in found for each in series.by_network.values() for side in each.sides]
    judged = record.cost == "time_us" and not record.simulated
    unit = wording.MS if cells[0].is_timed else cost_unit(cells)
    title = f"{results.origin(board)}: post-quantum against classical handshakes, through the relay"
    columns = ["Network", "Post-quantum", "Classical", "Difference", *["Post-quantum is"] * judged]
    table = TextTable(
        f"{title}, in {unit.name}", [*columns, "Post-quantum success", "Classical success"]
    )
    for series in found:
        for name, each in series.by_network.items():
            ours, other = (side.cost for side in each.sides)
            fields = [name, *(unit.number(cost.mean if cost else None) for cost in (ours, other))]
            fields.append(
                unit.within(ours.quantity - other.quantity) if ours and other else MISSING
            )
            fields += [each.outcome.value] * judged
            fields += [wording.success(side.attempts) for side in each.sides]
            table.add(series.name, *fields, flagged=any(side.failed for side in each.sides))
    meaning = Finding("scope" if judged else "no-crossover-in-time", _meaning(record))
    table.notes += [
        meaning.text,
        "Means leave out handshakes that failed or passed the timeout of "
        f"{manifest.campaign.get('timeout_s', 10):g} s, so read them with the success rates. "
        "Brackets hold 95% intervals.",
        _VERDICTS * judged,
        one_boot_remark(cells),
    ]
    if not judged:
        return Exhibit("crossover", board, "", table, None, [meaning])
    used = {
        n: each for n, each in manifest.networks.items() if any(n in s.by_network for s in found)
    }
    swept = list(sweeps(used))
    said = [finding for series in found for finding in findings(series, swept)]
    return Exhibit(
        "crossover", board, "", table, _plot(title, found, swept, list(used)), [*said, meaning]
    )


def network_section(results: Results) -> Section:
    crossovers = [
        _crossover(results, board, found)
        for board in results.manifest.boards
        if (found := compare_series(results, board))
    ]
    exhibits = [*crossovers, Exhibit("networks", "", "", network_table(results))]
    title = "Where larger flights lose" if crossovers else "Networks"
    return Section("networks", title, exhibits, caveats=list(network_caveats(results)))
