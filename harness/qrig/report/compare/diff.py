"""A comparison of two runs: what changed, what is missing and what to bear in mind."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from qrig.core.errors import InputError
from qrig.report.caveats import about_the_samples
from qrig.report.compare import memory
from qrig.report.compare.changes import BUSY, Change, Reading, changes, metric_for
from qrig.report.compare.environment import what_differs
from qrig.report.compare.matching import Side, match_boards, match_cells
from qrig.report.contention import contention_warnings
from qrig.report.description import qualifier
from qrig.report.patterns import pattern_warnings
from qrig.report.section import Finding
from qrig.report.table import TextTable
from qrig.report.wording import capitalized, counted
from qrig.stats.verdicts import MARGIN, Verdict


@dataclass(frozen=True)
class RunDiff:
    base: Side
    new: Side
    changes: list[Change]
    missing: dict[str, list[str]]  # cells' names, by why they were not compared
    lost: list[str]  # a sentence for each of those that the gate should have checked
    sizes: list[memory.SizeChange]
    differences: TextTable
    explanations: list[str]  # of the differences between the builds
    margin: float
    limit: float | None  # None without a gate

    @property
    def regressions(self) -> list[str]:
        complaints = (change.complaint for change in self.changes)
        return [] if self.limit is None else list(filter(None, complaints))

    @property
    def unchecked(self) -> list[str]:
        doubts = (f"{c.match.new.cell.name}: {c.doubt}" for c in self.changes if c.doubt)
        return [] if self.limit is None else [*self.lost, *doubts]

    @property
    def objections(self) -> list[str]:
        """The gate passes only without any."""
        return [*self.regressions, *self.unchecked]

    @property
    def tally(self) -> str:
        counts = Counter(change.verdict for change in self.changes)
        words = {
            "different: worse": "worse",
            "different: better": "better",
            "equivalent": f"equivalent within {100 * self.margin:g}%",
            "not enough data": "with not enough data",
            BUSY: f"{BUSY}, and no regression",
            "figure lost": "now too large or not enabled",
            "figure gained": "no longer too large or not enabled",
        }
        parts = [
            f"{counts[verdict]:,} {word}" for verdict, word in words.items() if counts[verdict]
        ]
        sentence = f"{counted(len(self.changes), 'cell')} compared: {', '.join(parts)}."
        if failing := sum(c.fails_more and not c.match.new.absence for c in self.changes):
            sentence += f" Failures are more frequent in {failing:,}."
        if absent := sum(map(len, self.missing.values())):
            sentence += f" {counted(absent, 'cell')} not compared."
        return f"{sentence} {memory.size_sentence(self.sizes)}".strip()

    @property
    def outcome(self) -> str | None:
        if self.limit is None:
            return None
        rule = f"credibly more than {100 * self.limit:g}% worse, or failing more often"
        sentences = []
        if regressions := self.regressions:
            sentences.append(f"Regression: {counted(len(regressions), 'cell')} {rule}.")
        if unchecked := self.unchecked:
            sentences.append(
                f"The gate could not check {counted(len(unchecked), 'cell')}, and so does not "
                "pass. Measure more, or choose the cells with --only."
            )
        return " ".join(sentences) or f"Passed: no cell is {rule}."

    def _might_hide_a_regression(self, change: Change) -> bool:
        found = change.without_waits
        if change.complaint or change.doubt or found.verdict is Verdict.EQUIVALENT:
            return False
        ends = found.ratio.interval() if found.ratio else None
        return self.limit is not None and ends is not None and ends[1] > 1 + self.limit

    def _unlike_origins(self) -> Iterator[Finding]:
        for names in dict.fromkeys(tuple(r.cell.board for r in c.match) for c in self.changes):
            sides = zip((self.base, self.new), names, strict=True)
            old, young = (side.results.manifest.boards[name] for side, name in sides)
            if (old.imported or young.imported) and old.meaning != young.meaning:
                text = f"The sides may not measure alike. Base: {old.meaning} New: {young.meaning}"
                yield Finding("unlike-boards", text, boards=names)
        before, after = (
            qualifier(side.results, (change.match[at] for change in self.changes))
            for at, side in enumerate((self.base, self.new))
        )
        if before != after:
            text = f"The base run had {before} and the new one {after}, which the figures include."
            yield Finding("unlike-equipment", text, base=before, new=after)

    @property
    def warnings(self) -> Iterator[Finding]:
        if single := sum(change.has_one_boot for change in self.changes):
            text = (
                f"Boot-to-boot variation is unmeasured in {counted(single, 'cell')} with a single "
                "boot on a side. Verdicts allow for serial correlation, but another boot may "
                "differ."
            )
            yield Finding("one-boot", text, count=single)
        if open_cells := sum(map(self._might_hide_a_regression, self.changes)):
            text = (
                f"In {counted(open_cells, 'cell')} the data cannot rule out a change beyond the "
                "limit. Those do not fail the gate. More boots would settle them."
            )
            yield Finding("open-cells", text, count=open_cells)
        if any(c.match.base.cost_metric != c.match.new.cost_metric for c in self.changes):
            text = "One side's costs include the first request, so the other's do here too."
            yield Finding("longer-span", text)
        yield from self._unlike_origins()
        for at, side in enumerate((self.base, self.new)):
            cells = [change.match[at] for change in self.changes]
            doubts = about_the_samples(side.results)
            for each in (*doubts, *contention_warnings(cells), *pattern_warnings(cells)):
                words = capitalized(each.text) if each.kind == "busy-machine" else each.text
                yield Finding(
                    each.kind, f"{side.name.title()}: {words}", side=side.name, **each.data
                )


def find(
    base: Side, new: Side, metric: str | None, margin: float | None, limit: float | None
) -> RunDiff:
    matches = list(match_cells(base, new, match_boards(base, new)))
    if not matches:
        names = [next((r.cell.name for r in s.cells if r.taken), "no sample") for s in (base, new)]
        raise InputError(
            f"{base.folder} and {new.folder} have no measured cell in common: one has {names[0]}, "
            f"and the other {names[1]}. To set one profile or configuration against another, "
            "choose just one on each side with --base-only and --new-only."
        )
    absent = [match for match in matches if match.new.absence and not match.base.valid]
    figures = {
        match: (
            Reading.of(base, match.base, metric_for(match, metric)),
            Reading.of(new, match.new, metric_for(match, metric)),
        )
        for match in matches
    }
    # A cell whose samples all failed lacks every metric, and must still reach the gate.
    lacking = [
        match
        for match, pair in figures.items()
        if any(r.valid and not figure.measured for r, figure in zip(match, pair, strict=True))
    ]
    if len(lacking) == len(matches):
        raise InputError(f"no cell has {metric_for(matches[0], metric)} in both runs.")
    matched_base, matched_new = (set(side) for side in zip(*matches, strict=True))
    missing = {
        "Missing from the new run": [
            r.cell.name for r in base.cells if r not in matched_base and r.taken
        ],
        "Missing from the base run": [
            r.cell.name for r in new.cells if r not in matched_new and r.taken
        ],
        "Too large or not enabled, with no figure in either run": [m.new.cell.name for m in absent],
        "Without that metric": [match.new.cell.name for match in lacking],
    }
    lost = [
        f"{r.cell.name}: {'missing from the new run' if r.taken else 'no sample in the base run'}"
        for r in base.cells
        if r not in matched_base
    ]
    # A metric that neither run has does not apply to the cell.
    lost += [
        f"{match.new.cell.name}: only one of the runs has {metric_for(match, metric)}"
        for match in lacking
        if any(figure.measured for figure in figures[match])
    ]
    if margin is None:
        # A cell beyond the gate's limit must not be called equivalent.
        margin = MARGIN if limit is None else min(MARGIN, limit)
    comparable = [match for match in matches if match not in (*lacking, *absent)]
    if not comparable:
        raise InputError(f"no cell has a figure in {base.folder} or {new.folder} to compare.")
    return RunDiff(
        base,
        new,
        changes({match: figures[match] for match in comparable}, metric, margin, limit),
        {why: names for why, names in missing.items() if names},
        lost,
        memory.sizes(base, new, matches),
        *what_differs(base, new, comparable),
        margin,
        limit,
    )
