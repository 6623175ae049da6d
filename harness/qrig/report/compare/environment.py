"""What else differs between two runs, and so may explain a change."""

from collections.abc import Sequence

from qrig.report import facts
from qrig.report.compare.matching import Match, Side
from qrig.report.table import TextTable


def what_differs(base: Side, new: Side, matches: Sequence[Match]) -> tuple[TextTable, list[str]]:
    """Settings as a table, and builds as sentences."""
    table = TextTable("What else differs", ["", "Base", "New"], text_columns=3)
    runs = [facts.run_facts(side.results, side.cells) for side in (base, new)]
    for each in facts.differences(*runs):
        table.add("The run", *each)
    sentences = list(of_runs := list(facts.in_words(*runs)))
    for board in dict.fromkeys(match.new.cell.board for match in matches):
        old, young = zip(*(m for m in matches if m.new.cell.board == board), strict=True)
        before, after = facts.board_facts(base.results, old), facts.board_facts(new.results, young)
        for each in facts.differences(before, after):
            table.add(f"Board {board}", *each)
        said = facts.in_words(runs[0] | before, runs[1] | after)
        sentences += [f"Board {board}: {each}" for each in said if each not in of_runs]
    return table, sentences
