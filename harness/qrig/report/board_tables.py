"""The report's tables about boards and their images, and about budgets."""

from qrig.report import wording
from qrig.report.budgets import verdicts
from qrig.report.results import Results
from qrig.report.table import Row, Table
from qrig.report.wording import MISSING
from qrig.workloads.qkd.report import key_managers


def _bytes(size: int | None) -> str:
    return MISSING if size is None else f"{size:,}"


def size_table(results: Results, board: str) -> Table | None:
    """A Linux program's size says nothing, unless it is set beside others of its kind."""
    record = results.manifest.boards[board]
    if record.target == "host" and not record.is_per_config:
        return None
    has_heaps = any(image.heap for image in record.images.values()) and not record.heap
    groups: dict[str, list[Row]] = {}
    for contents, image in record.images_by_contents.items():
        if image.flash_bytes is not None:
            fields = [
                wording.holdings(contents),
                _bytes(image.flash_bytes),
                _bytes(image.ram_bytes),
                *[_bytes(image.heap)] * has_heaps,
            ]
            groups.setdefault(f"{contents.profile} profile", []).append(Row(fields))
    caption = f"{results.origin(board)}: image sizes, in bytes"
    columns = ["Image", "Flash", "Static RAM", *["Heap"] * has_heaps]
    return Table(caption, columns, groups) if groups else None


def image_table(results: Results) -> Table | None:
    groups: dict[str, list[Row]] = {}
    for name, board in results.manifest.boards.items():
        for contents, image in board.images_by_contents.items():
            cells = [r for r in results.of(name) if contents.serves(r.cell)]
            ciphers = sorted({c for result in cells for c in result.labels["negotiated_cipher"]})
            hardening = sorted({h for result in cells for h in result.labels["aes_hardening"]})
            build = image.build_id + (
                f", prebuilt (SHA-256 {image.sha256[:16]}…)" if image.sha256 else ""
            )
            compiler = image.compiler + (f", Zephyr {image.zephyr}" if image.zephyr else "")
            fields = [contents.key, build, compiler, ", ".join(ciphers) or MISSING]
            # A primitive does not say whether it uses AES, and some do.
            unknown = MISSING if contents.application else "AES not used"
            fields.append(", ".join("on" if on else "off" for on in hardening) or unknown)
            groups.setdefault(results.origin(name), []).append(Row(fields))
    if (server := results.manifest.server) and server.image:
        groups["Server"] = [
            Row([MISSING, server.image.build_id, server.image.compiler, MISSING, MISSING])
        ]
    columns = ["Image", "Build id", "Compiler", "Cipher negotiated", "AES hardening"]
    return Table("Images", columns, groups, len(columns)) if groups else None


def radio_table(results: Results) -> Table | None:
    rows = []
    for board in results.manifest.boards:
        rssi, channels, saving = (
            [block[0] for result in results.of(board) for block in result.series(column)]
            for column in ("rssi_dbm", "channel", "power_save")
        )
        if rssi:
            fields = [results.origin(board), f"{len(rssi):,}"]
            fields.append(f"{min(rssi)} to {max(rssi)}".replace("-", "−"))
            fields.append(", ".join(map(str, sorted(set(channels)))))
            fields.append(f"on in {sum(saving):,}" if any(saving) else "off")
            rows.append(Row(fields, any(saving)))
    columns = ["Board", "Blocks", "RSSI, dBm", "Channels", "Power save"]
    return Table("Wi-Fi at the start of each block", columns, {"": rows}) if rows else None


def budget_table(results: Results) -> Table | None:
    groups: dict[str, list[Row]] = {}
    found = verdicts(results)
    for verdict in found:
        fields = [verdict.cell.name, verdict.limit_name, *verdict.shown]
        word = "kept" if verdict.kept else "no figure" if verdict.found is None else "broken"
        row = Row([*fields, word], not verdict.kept)
        groups.setdefault(results.origin(verdict.cell.board), []).append(row)
    columns = ["Cell", "Figure", "Found", "Budget", "Verdict"]
    judged = {verdict.cell for verdict in found}
    caption = key_managers.marked(
        "Budgets", results, (r for r in results.cells if r.cell in judged)
    )
    return Table(caption, columns, groups, 2) if groups else None
