"""What a reader must know before trusting a run's figures."""

from qrig.analysis.budgets import verdicts
from qrig.analysis.health import health_warnings
from qrig.analysis.results import Results
from qrig.analysis.wording import counted


def caveats(results: Results) -> list[str]:
    manifest, found = results.manifest, []
    if simulated := [name for name, board in manifest.boards.items() if board.simulated]:
        found.append(
            f"Simulated, not hardware: {', '.join(simulated)}. Do not publish these times."
        )
    if results.taken < manifest.planned_samples:
        found.append(
            f"This run is incomplete: it has {results.taken:,} of {manifest.planned_samples:,} "
            "samples. `qrig run --resume` finishes it."
        )
    images = [image for board in manifest.boards.values() for image in board.images.values()]
    if any(
        image and image.sanitized for image in [*images, manifest.server and manifest.server.image]
    ):
        found.append(
            "Built with sanitizers, for testing. Do not publish these times or stack sizes."
        )
    if results.failed:
        found.append(
            f"{counted(results.failed, 'sample')} failed. Statistics cover valid samples only."
        )
    if results.failed_warmups:
        causes = ", ".join(sorted(results.failed_warmups))
        found.append(f"{counted(results.failed_warmups.total(), 'warm-up')} failed ({causes}).")
    if single := sum(1 for result in results.cells if result.cost and result.cost.boots == 1):
        found.append(
            f"No interval is given for {counted(single, 'cell')} measured in one boot only."
        )
    for name, board in manifest.boards.items():
        if board.ran_beside_others and board.target == "host":
            found.append(
                f"Board {name} shared this machine with other boards, which adds to its times."
            )
    return found + health_warnings(results)


def problems(results: Results) -> list[str]:
    """What makes a run count as failed."""
    found = [board.given_up for board in results.manifest.boards.values() if board.given_up]
    for result in results.cells:
        if result.failed and not result.valid:
            (status, error), _ = result.failures.most_common(1)[0]
            found.append(f"{result.cell.name} has no valid sample: {status}: {error}")
    # A cell that never ran is explained by its board.
    ran = {result.cell for result in results.cells if result.iterations}
    return found + [str(v) for v in verdicts(results) if not v.kept and v.cell in ran]
