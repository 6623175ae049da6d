"""Choosing from a run folder."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qrig.core.errors import InputError
from qrig.core.names import choose as choose_name
from qrig.report.results import Results, load_results
from qrig.services.options import from_options
from qrig.store.run_folder import open_run
from qrig.workloads.entropy.choosing.judging import Option, Ranking, rank
from qrig.workloads.entropy.choosing.limits import Limits

if TYPE_CHECKING:
    import pandas as pd

_TRIALS = ("handshake", "request", "refill")


def rankings_of(
    folder: str | Path, board: str | None, only: str | None, options: Mapping[str, object]
) -> tuple[Results, Limits, list[Ranking]]:
    limits = from_options(Limits, {key: v for key, v in options.items() if v is not None})
    results = load_results(open_run(folder))
    cells = [result for result in results.cells if result.cell.trial in _TRIALS]
    if not any(result.cell.trial == "handshake" for result in cells):
        raise InputError(f"{folder} has no handshakes to choose from. `qrig run battery` has.")
    if results.manifest.imports and not any(result.cell.session for result in cells):
        raise InputError(
            f"{folder} was imported from files that do not say what its sessions were."
        )
    if board is not None:
        try:
            board = choose_name(board, results.manifest.boards, "board")
        except ValueError as error:
            raise InputError(f"--board: {error}") from None
    named = [r.cell for r in cells if r.cell.trial == "handshake" and board in (None, r.cell.board)]
    # A glob picks handshakes. Each keeps the other cells that its day is worked out from.
    picked = {cell for cell in named if only is None or cell.matches(only)}
    if not picked:
        example = f" Cells have names like {named[0].name}" if named else ""
        raise InputError(f"--only and --board leave no handshake.{example}")
    return results, limits, rank(results, cells, picked, limits)


def _row(results: Results, option: Option, place: int | None) -> dict[str, Any]:
    cell = option.plan.cell
    row = {"rank": place, "strategy": option.plan.strategy, "cell": cell.name, **cell.columns()}
    del row["trial"]
    row |= {"origin": results.origin(cell.board), "level": option.weakest and option.weakest.level}
    row |= {
        "heap_needed": option.heap,
        "flash_bytes": option.flash,
        "failure_rate": option.failure_rate,
    }
    cost = results.manifest.boards[cell.board].cost
    for name, total in ((cost, option.cost), ("bytes", option.bytes), ("energy_uj", option.energy)):
        low, high = (total and total.interval()) or (None, None)
        row |= {f"{name}_a_day": total and total.value, f"{name}_low": low, f"{name}_high": high}
    return row | {"battery_days": option.battery_days, "why_out": "; ".join(option.faults) or None}


def _rows(results: Results, rankings: Sequence[Ranking]) -> Iterator[dict[str, Any]]:
    for ranking in rankings:
        yield from (_row(results, each, place) for place, each in enumerate(ranking.fitting, 1))
        yield from (_row(results, each, None) for each in ranking.others)


def choose(
    folder: str | Path,
    *,
    level: int | None = None,
    heap: int | str | None = None,
    flash: int | str | None = None,
    refill_every: float | str = 60,
    idle_timeout: float | str = 300,
    battery: float | str | None = None,
    idle_power: float | str | None = None,
    by: str | None = None,
    board: str | None = None,
    only: str | None = None,
) -> "pd.DataFrame":
    """A row for each configuration and strategy. Those that meet the limits have a `rank`, and the
    others a `why_out`. The arguments are the options of `qrig choose`. Plain numbers are bytes,
    seconds, milliwatt-hours and milliwatts."""
    results, _, rankings = rankings_of(folder, board, only, locals())
    import pandas as pd

    return pd.DataFrame(_rows(results, rankings)).astype({"rank": "Int64"})
