"""What a reader must know before trusting a run's figures."""

from qrig.analysis.results import Results
from qrig.analysis.wording import counted


def caveats(results: Results) -> list[str]:
    manifest, found = results.manifest, []
    if results.taken < manifest.planned_samples:
        found.append(
            f"This run is incomplete: it has {results.taken:,} of {manifest.planned_samples:,} "
            "samples. `qrig run --resume` finishes it."
        )
    images = [image for board in manifest.boards.values() for image in board.images.values()]
    if any(
        image.sanitized for image in images + ([manifest.server.image] if manifest.server else [])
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
    return found


def problems(results: Results) -> list[str]:
    """What makes a run count as failed."""
    found = []
    for result in results.cells:
        if result.failed and not result.valid:
            (status, error), _ = result.failures.most_common(1)[0]
            found.append(f"{result.cell.name} has no valid sample: {status}: {error}")
    return found
