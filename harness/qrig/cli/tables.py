"""Drawing a table in the terminal."""

from rich import box
from rich.table import Table

from qrig.cli.terminal import out
from qrig.report.table import TextTable

_WIDTH_IN_A_LOG = 170


def print_table(
    table: TextTable, most_columns: int | None = None, *, with_note: bool = True
) -> None:
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, column in enumerate(table.columns[:most_columns]):
        # Folded, never cut: half a name would mislabel the figure beside it.
        is_text = index < table.text_columns
        drawn.add_column(column, justify="left" if is_text else "right", overflow="fold")
    for heading, rows in table.groups.items():
        drawn.add_row(heading, style="bold")
        for row in rows:
            name, *figures = row.fields[:most_columns]
            drawn.add_row(
                f"  {name}", *figures, style="yellow" if row.flagged or row.shades else None
            )
    out.print(f"\n{table.caption}", style="bold", soft_wrap=True)
    if not out.is_terminal:
        out.width = _WIDTH_IN_A_LOG
    out.print(drawn)
    if with_note and table.note:
        out.print(table.note, soft_wrap=True)
