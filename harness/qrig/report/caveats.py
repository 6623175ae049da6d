"""What a reader must know before trusting a run's figures, whatever its workloads."""

from collections.abc import Iterator

from qrig.core.profiles import PAPER
from qrig.core.statuses import ABSENCES
from qrig.report.description import by_description
from qrig.report.health import health_warnings
from qrig.report.merged import kept_apart
from qrig.report.patterns import pattern_warnings
from qrig.report.results import Results, failures_in
from qrig.report.section import Finding
from qrig.report.wording import counted


def about_the_samples(results: Results) -> Iterator[Finding]:
    """What puts every use of a run in doubt."""
    manifest = results.manifest
    if simulated := [name for name, board in manifest.boards.items() if board.simulated]:
        text = f"Simulated, not hardware: {', '.join(simulated)}. Do not publish these times."
        yield Finding("simulated", text, boards=simulated)
    for description in by_description(results.cells):
        yield from description.doubts(results)
    for source in manifest.imports:
        for note in source.notes:
            yield Finding("import-note", f"{source.file}: {note}", file=source.file)
    if not manifest.imports and results.taken < (due := manifest.planned_samples - results.skipped):
        what = "the runs that it was merged from" if manifest.merged else "it"
        text = (
            f"This run is incomplete: it has {results.taken:,} of {due:,} samples. "
            f"`qrig run --resume` finishes {what}."
        )
        yield Finding("incomplete", text, taken=results.taken, due=due)
    images = [image for board in manifest.boards.values() for image in board.images.values()]
    if any(
        each and each.sanitized for each in [*images, manifest.server and manifest.server.image]
    ):
        text = "Built with sanitizers, for testing. Do not publish these times or stack sizes."
        yield Finding("sanitized", text)


def _about_failures(results: Results) -> Iterator[Finding]:
    if failed := failures_in(results.cells):
        text = f"{counted(failed, 'sample')} failed. Statistics cover valid samples only."
        yield Finding("failures", text, count=failed)
    if wrong := [result for result in results.cells if result.wrong_results]:
        others = f" So did {counted(len(wrong) - 1, 'other cell')}." * (len(wrong) > 1)
        text = f"{wrong[0].cell.name} gave {wrong[0].wrong_results}.{others}"
        yield Finding("wrong-results", text, cells=[result.cell for result in wrong])
    statuses = (status for r in results.cells for status, _ in r.failed_warmups.elements())
    if warmups := [status for status in statuses if status not in ABSENCES]:
        text = f"{counted(len(warmups), 'warm-up')} failed ({', '.join(sorted(set(warmups)))})."
        yield Finding("failed-warm-ups", text, statuses=warmups)


def _about_board(results: Results, name: str) -> Iterator[Finding]:
    board = results.manifest.boards[name]
    if board.given_up:
        yield Finding("given-up", f"Board {board.given_up}.", board=name)
    if board.ran_beside_others and board.runs_linux and not board.remote_model:
        text = f"Board {name} shared this machine with other boards, which adds to its times."
        yield Finding("shared-machine", text, board=name)
    full_size = (result.cell for result in results.of(name) if result.cell.built_as != PAPER)
    has_curve = any("25519" in str(each) for cell in full_size for each in cell.dimensions.values())
    if has_curve and any(image.xtensa for image in board.images.values()):
        text = (
            f"Board {name}: except under paper, X25519 and Ed25519 use full-size code, which may "
            "not run in constant time on Xtensa. A product would use the small, much slower code."
        )
        yield Finding("curve-on-xtensa", text, board=name)


def run_caveats(results: Results) -> Iterator[Finding]:
    yield from about_the_samples(results)
    yield from kept_apart(results.manifest)
    yield from _about_failures(results)
    if single := sum(1 for result in results.cells if result.cost and result.cost.boots == 1):
        text = (
            f"Boot-to-boot variation is unmeasured in {counted(single, 'cell')} with one boot. An "
            "interval from one boot allows for serial correlation, but another boot may differ."
        )
        yield Finding("one-boot", text, count=single)
    for board in results.manifest.boards:
        yield from _about_board(results, board)
    yield from health_warnings(results)
    yield from pattern_warnings(results.cells)
