"""How cells and quantities are written for readers."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from qrig.core.algorithms import KEY_EXCHANGES, TLS_SIGNATURES, Algorithm, is_draft
from qrig.core.cell import Cell
from qrig.core.contents import Contents
from qrig.stats.estimates import Estimate
from qrig.stats.quantity import Interval, Quantity, Ratio
from qrig.stats.rates import Attempts
from qrig.store.manifest import BoardRecord
from qrig.workloads.entropy.sessions import CIPHER_LABELS
from qrig.workloads.primitives import algorithms as primitives
from qrig.workloads.qkd import dimensions as hybrid
from qrig.workloads.token import algorithms as tokens

MISSING = "–"
ONE_BOOT = "†"
ONE_BOOT_NOTE = f"{ONE_BOOT} From one boot: variation between boots is unmeasured."
_DIGITS = 4
_MOST_FRACTION = 1000
_UNITS = {
    "time_us": ((1e6, "s"), (1e3, "ms"), (1, "µs")),
    "energy_uj": ((1e6, "J"), (1e3, "mJ"), (1, "µJ")),
    "instructions": (
        (1e6, "million instructions"),
        (1e3, "thousand instructions"),
        (1, "instructions"),
    ),
}
OPERATIONS = {
    "keygen": "Key generation",
    "encaps": "Encapsulation",
    "decaps": "Decapsulation",
    "sign": "Signing",
    "verify": "Verification",
}
TOKEN_OPERATIONS = {
    "keygen": "Key generation",
    "unlock": "Unlocking",
    "sign": "Signing",
    "transfer": "Transfer",
    "login": "Login",
}
_COUNTS = {name: ((1, name),) for name in ("cycles", "operations")} | {"apdus": ((1, "APDUs"),)}
_BYTES = ((1, "bytes"),)
_COMBINERS = {hybrid.CONCATENATE: "concatenation", hybrid.XOR: "XOR"}
_TO_FIRST_RESPONSE = "first_response_"


def _known(name: str, table: dict[str, Algorithm]) -> Algorithm | None:
    """An imported run can name algorithms that the rig does not have."""
    return table.get(name) or (Algorithm(name.title(), True) if is_draft(name) else None)


def kex_label(name: str) -> str:
    return known.label if (known := _known(name, KEY_EXCHANGES)) else name


def sig_label(name: str) -> str:
    return known.label if (known := _known(name, TLS_SIGNATURES)) else name


def algorithms(cell: Cell | Contents) -> str:
    labels = [cell.kex and kex_label(cell.kex), cell.sig and sig_label(cell.sig)]
    return " + ".join(filter(None, labels))


def holdings(contents: Contents) -> str:
    if contents.application == hybrid.APPLICATION:
        return "The hybrid session and its controls"
    if contents.application == tokens.APPLICATION:
        return "The authentication token"
    if contents.application:
        maker, _, family = contents.application.removeprefix("primitives-").partition("-")
        label = primitives.IMPLEMENTATION_LABELS.get(maker, maker)
        held = "The leakage controls" if maker == primitives.CONTROL else f"Primitives: {label}"
        return f"{held}, family {family}" if family else held
    return algorithms(contents) or "Every algorithm"


def verification(cell: Cell) -> str:
    return {True: "verified", False: "unverified", None: ""}[cell.verify]


def nodelay(cell: Cell) -> str:
    return f"TCP_NODELAY {'on' if cell.nodelay else 'off'}"


def condition(dimension: str, value: object) -> str:
    if value is None:
        return "no imitated network" if dimension == "network" else f"{dimension} not stated"
    if dimension == "cipher":
        return CIPHER_LABELS.get(str(value), str(value))
    return f"requests of {value} bytes" if dimension == "size" else f"{value} {dimension}"


def conditions(cell: Cell) -> list[str]:
    named = [condition(*each) for each in cell.conditions.items()]
    return named if cell.nodelay is None else [*named, nodelay(cell)]


def setting(cell: Cell) -> str:
    """What the cells of one ranking have in common, such as "fast profile, direct path"."""
    return ", ".join([f"{cell.profile} profile", *conditions(cell)])


def kind(cell: Cell) -> str:
    """Of a primitive: kem or sig."""
    if known := primitives.PRIMITIVES.get(cell.algorithm or ""):
        return known.kind
    return "sig" if cell.op in ("sign", "verify") else "kem"


def operation(cell: Cell) -> str:
    """What the primitives of one ranking all do, such as "Signing"."""
    if cell.trial == tokens.TRIAL:
        return TOKEN_OPERATIONS.get(cell.op or "", str(cell.op))
    if cell.op == "keygen":
        return f"{'KEM' if kind(cell) == 'kem' else 'Signature'} key generation"
    return OPERATIONS.get(cell.op or "", str(cell.op))


def implementation(cell: Cell) -> str:
    name = cell.implementation or ""
    return primitives.IMPLEMENTATION_LABELS.get(name, name)


def primitive(cell: Cell) -> str:
    """Such as "ML-KEM-512 (wolfSSL)"."""
    name = primitives.label(cell.algorithm) if cell.algorithm else ""
    if cell.implementation in (None, primitives.CONTROL):
        return name
    return f"{name} ({implementation(cell)})"


def configuration(cell: Cell) -> str:
    """What tells a cell from the others of its setting."""
    if cell.op or cell.algorithm:
        parts = [primitive(cell), cell.op, cell.size and f"{cell.size} bytes"]
    elif cell.tls:  # which always verifies
        keys = algorithms(cell)
        if cell.combiner and cell.combiner != hybrid.NO_COMBINER:
            keys += f" + QKD ({_COMBINERS.get(cell.combiner, cell.combiner)})"
        parts = [keys, f"TLS {cell.tls}"]
    else:
        parts = [algorithms(cell) or "algorithms not stated", verification(cell)]
    return ", ".join(str(part) for part in parts if part)


def variant(cell: Cell) -> str:
    """What tells a cell from the others of its board, trial and profile."""
    return ", ".join([configuration(cell), *conditions(cell)])


def row_name(cell: Cell) -> str:
    """Under a heading that names the profile and a primitive's operation."""
    return primitive(cell) if cell.algorithm else variant(cell)


def post_quantum_parts(cell: Cell) -> int | None:
    """How many of key exchange and signature are post-quantum. None if plain, or if unknown.
    A primitive counts as both or neither."""
    if known := primitives.PRIMITIVES.get(cell.algorithm or ""):
        return 2 * known.post_quantum
    kex, sig = _known(cell.kex or "", KEY_EXCHANGES), _known(cell.sig or "", TLS_SIGNATURES)
    return kex.post_quantum + sig.post_quantum if kex and sig else None


def span(metric: str) -> str:
    """To follow the name of a trial."""
    return " with its first request" if metric.startswith(_TO_FIRST_RESPONSE) else ""


def origin(name: str, board: BoardRecord) -> str:
    """Goes on every table and figure."""
    nature = "simulated" if board.simulated else "emulated" if board.emulated else "measured"
    notes = [nature] if board.target in (name, nature) else [board.target, nature]
    if board.remote_model:
        notes = [f"{board.remote_model} over SSH", nature]
    if board.imported:
        notes = [*(note for note in notes if note != "measured"), "imported"]
    if any(image.sanitized for image in board.images.values()):
        notes.append("with sanitizers")
    return f"Board {name} ({', '.join(notes)})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _decimals(value: float, digits: int) -> int:
    return min(6, max(0, digits - 1 - math.floor(math.log10(abs(value))))) if value else 0


def _minus(text: str) -> str:
    return text.replace("-", "−")


def percent(fraction: float, decimals: int = 1, sign: str = "") -> str:
    if fraction > _MOST_FRACTION:
        return f"over {sign}{_MOST_FRACTION:,.0%}"
    rounded = round(100 * fraction, decimals)
    return _minus(f"{rounded or 0:{sign if rounded else ''},.{decimals}f}%")


def _outwards(interval: Interval, decimals: int) -> Interval:
    """Rounded so that the interval shown contains the one computed."""
    low, high = (round(end * 10**decimals, 6) for end in interval)
    return math.floor(low) / 10**decimals, math.ceil(high) / 10**decimals


def percent_within(fraction: float, interval: Interval | None, sign: str = "") -> str:
    if interval is None or interval[0] == interval[1]:
        return percent(fraction, 1 if interval is None else 2, sign)
    # A narrow interval needs more digits, or its ends would look equal.
    decimals = 1 if interval[1] - interval[0] > 0.002 else 2
    figures = (fraction, *_outwards(interval, decimals + 2))
    middle, low, high = (percent(each, decimals, sign) for each in figures)
    return f"{middle} ({low} to {high})"


def change(ratio: Ratio | None) -> str:
    if ratio is None:
        return MISSING
    ends = ratio.interval()
    return percent_within(ratio.value - 1, ends and (ends[0] - 1, ends[1] - 1), "+")


def times(ratio: Ratio | None) -> str:
    if ratio is None:
        return MISSING
    ends = ratio.interval()
    if ends and ends[1] > _MOST_FRACTION:
        return f"{ratio.value:,.3f} (too uncertain)"
    return f"{ratio.value:,.3f}" + (
        " ({:,.3f} to {:,.3f})".format(*_outwards(ends, 3)) if ends else ""
    )


def success(attempts: Attempts | None) -> str:
    if attempts is None:
        return MISSING
    has_one_boot = attempts.interval is not None and attempts.clusters.boots == 1
    return percent_within(attempts.rate, attempts.interval) + ONE_BOOT * has_one_boot


@dataclass(frozen=True)
class Unit:
    scale: float
    name: str

    @classmethod
    def suiting(cls, metric: str, values: Iterable[float]) -> "Unit":
        largest = max(values, default=0)
        plain = metric.removeprefix(_TO_FIRST_RESPONSE).removeprefix("mean_")
        plain = "time_us" if plain.endswith("_us") else plain
        units = _UNITS.get(plain) or _COUNTS.get(plain, _BYTES)
        return cls(*next((unit for unit in units if largest >= 2 * unit[0]), units[-1]))

    def number(self, value: float | None, digits: int = _DIGITS) -> str:
        if value is None:
            return MISSING
        return _minus(f"{value / self.scale:,.{_decimals(value / self.scale, digits)}f}")

    def amount(self, value: float) -> str:
        return f"{self.number(value, 3)} {self.name}"

    def interval(self, found: Estimate) -> str:
        """The mean's."""
        if found.n > 1 and found.all_equal:
            return "all equal"
        if found.interval is None:
            return "too few"
        # Rounded up to the mean's last digit, so that it claims no precision that is not shown.
        decimals = _decimals(found.mean / self.scale, _DIGITS)
        reach = math.ceil((found.interval[1] - found.mean) / self.scale * 10**decimals)
        return f"± {reach / 10**decimals:,.{decimals}f}" + ONE_BOOT * (found.boots == 1)

    def _decimals_for(self, interval: Interval) -> int:
        """Enough to tell the ends apart, and no more than the size of the figure calls for."""
        low, high = (end / self.scale for end in interval)
        return min(_decimals(max(abs(low), abs(high)), _DIGITS), _decimals(high - low, 2))

    def between(self, interval: Interval | None) -> str:
        if interval is None:
            return "too few"
        if interval[0] == interval[1]:
            return self.number(interval[0])
        decimals = self._decimals_for(interval)
        low, high = _outwards((interval[0] / self.scale, interval[1] / self.scale), decimals)
        return _minus(f"{low:,.{decimals}f} to {high:,.{decimals}f}")

    def within(self, found: Quantity) -> str:
        ends = found.interval()
        if ends is None or found.standard_error == 0:
            return self.number(found.value)
        middle = _minus(f"{found.value / self.scale:z,.{self._decimals_for(ends)}f}")
        return f"{middle} ({self.between(ends)})"
