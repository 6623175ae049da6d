"""The report's tables about boards and their images."""

from qrig.report.description import by_description
from qrig.report.results import Results
from qrig.report.table import TextTable
from qrig.report.wording import MISSING, minus
from qrig.store.manifest import ImageRecord


def _build(key: str, image: ImageRecord) -> dict[str, str]:
    prebuilt = f", prebuilt (SHA-256 {image.sha256[:16]}…)" if image.sha256 else ""
    system = f", Zephyr {image.zephyr}" if image.zephyr else ""
    return {
        "Image": key,
        "Build id": image.build_id + prebuilt,
        "Compiler": image.compiler + system,
    }


def image_table(results: Results) -> TextTable:
    images = []
    for name, board in results.manifest.boards.items():
        for contents, image in board.images_by_contents.items():
            fields = _build(contents.key, image)
            served = (result for result in results.of(name) if contents.serves(result.cell))
            for description, cells in by_description(served).items():
                fields |= description.image_details(cells)
            images.append((results.origin(name), fields))
    if (server := results.manifest.server) and server.image:
        images.append(("Server", _build(MISSING, server.image)))
    columns = list(dict.fromkeys(column for _, fields in images for column in fields))
    table = TextTable("Images", columns, text_columns=len(columns))
    for heading, fields in images:
        table.add(heading, *(fields.get(column) or MISSING for column in columns))
    return table


def radio_table(results: Results) -> TextTable:
    columns = ["Board", "Blocks", "RSSI, dBm", "Channels", "Power save"]
    table = TextTable("Wi-Fi at the start of each block", columns)
    for board in results.manifest.boards:
        rssi, channels, saving = (
            [block[0] for result in results.of(board) for block in result.series(column)]
            for column in ("rssi_dbm", "channel", "power_save")
        )
        if rssi:
            fields = [results.origin(board), f"{len(rssi):,}", minus(f"{min(rssi)} to {max(rssi)}")]
            fields.append(", ".join(map(str, sorted(set(channels)))))
            fields.append(f"on in {sum(saving):,}" if any(saving) else "off")
            table.add("", *fields, flagged=any(saving))
    return table


def fault_table(results: Results, board: str) -> TextTable:
    record = results.manifest.boards[board]
    table = TextTable(f"{results.origin(board)}: faults", ["Fault"])
    for fault in filter(None, [*record.faults, record.given_up]):
        table.add("", fault)
    return table
