"""What a reader must know before trusting a run's figures."""

from collections.abc import Iterator

from qrig.core.profiles import PAPER
from qrig.core.statuses import ABSENCES
from qrig.report.budgets import complaints
from qrig.report.health import health_warnings
from qrig.report.profiles.comparison import profile_caveats
from qrig.report.results import Results
from qrig.report.shapes import shape_warnings
from qrig.report.wording import counted
from qrig.workloads.entropy.report.networks.definitions import network_caveats
from qrig.workloads.primitives.report import absences
from qrig.workloads.primitives.report.leakage.exhibits import leakage_caveats, leakage_problems
from qrig.workloads.qkd.report.key_managers import key_caveats


def _about_board(results: Results, name: str) -> Iterator[str]:
    board, cells = results.manifest.boards[name], results.of(name)
    if board.given_up:
        yield f"Board {board.given_up}."
    if board.ran_beside_others and board.target == "host" and not board.remote_model:
        yield f"Board {name} shared this machine with other boards, which adds to its times."
    if any(image.xtensa for image in board.images.values()) and any(
        result.cell.built_as != PAPER
        and "25519" in (result.cell.algorithm or result.cell.configuration)
        for result in cells
    ):
        yield (
            f"Board {name}: except under paper, X25519 and Ed25519 use full-size code, which may "
            "not run in constant time on Xtensa. A product would use the small, much slower code."
        )
    if any("fallback" in source for result in cells for source in result.labels["source"]):
        yield f"Board {name}: some replies came from the server's fallback, not from its source."
    if any(result.cell.path == "mixed" for result in cells):
        yield f"Board {name}: the mixed path is the server's kernel pool, and not called quantum."
    if any(True in result.labels["aes_hardening"] for result in cells):
        yield (
            f"Board {name}: AES is hardened against cache timing, as wolfSSL does on RISC-V. That "
            "costs most where certificates are largest, and the original study did not have it."
        )


def about_the_samples(results: Results) -> list[str]:
    """What puts every use of a run in doubt."""
    manifest, found = results.manifest, []
    if simulated := [name for name, board in manifest.boards.items() if board.simulated]:
        found.append(
            f"Simulated, not hardware: {', '.join(simulated)}. Do not publish these times."
        )
    found += key_caveats(results)
    for source in manifest.imports:
        found += [f"{source.file}: {note}" for note in source.notes]
    if not manifest.imports and results.taken < (due := manifest.planned_samples - results.skipped):
        found.append(
            f"This run is incomplete: it has {results.taken:,} of {due:,} "
            "samples. `qrig run --resume` finishes it."
        )
    images = [image for board in manifest.boards.values() for image in board.images.values()]
    if any(
        image and image.sanitized for image in [*images, manifest.server and manifest.server.image]
    ):
        found.append(
            "Built with sanitizers, for testing. Do not publish these times or stack sizes."
        )
    return found


def caveats(results: Results) -> list[str]:
    manifest, found = results.manifest, about_the_samples(results)
    if failed := absences.failed(results.cells):
        found.append(f"{counted(failed, 'sample')} failed. Statistics cover valid samples only.")
    if wrong := [result for result in results.cells if result.wrong_results]:
        others = f" So did {counted(len(wrong) - 1, 'other cell')}." * (len(wrong) > 1)
        found.append(f"{wrong[0].cell.name} gave {wrong[0].wrong_results}.{others}")
    statuses = (status for r in results.cells for status, _ in r.failed_warmups.elements())
    if warmups := [status for status in statuses if status not in ABSENCES]:
        causes = ", ".join(sorted(set(warmups)))
        found.append(f"{counted(len(warmups), 'warm-up')} failed ({causes}).")
    if single := sum(1 for result in results.cells if result.cost and result.cost.boots == 1):
        found.append(
            f"Boot-to-boot variation is unmeasured in {counted(single, 'cell')} with one boot. An "
            "interval from one boot allows for serial correlation, but another boot may differ."
        )
    found += [note for board in manifest.boards for note in _about_board(results, board)]
    found += [*network_caveats(results), *leakage_caveats(results), *profile_caveats(results)]
    return [*found, *health_warnings(results), *shape_warnings(results.cells)]


def problems(results: Results) -> list[str]:
    """What makes a run count as failed."""
    found = [board.given_up for board in results.manifest.boards.values() if board.given_up]
    found += [each for result in results.cells for each in complaints(results, result)]
    return found + leakage_problems(results)
