"""Writes the C headers that follow from qrig.core.algorithms. `make algorithms` runs it."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from qrig.core.algorithms import CA_SIGNATURES, KEY_EXCHANGES, WolfSsl
from qrig.core.paths import TARGETS

_NOTICE = (
    "/* `make algorithms` writes this from harness/qrig/core/algorithms.py. Do not edit it. */"
)


def _in_wolfssl() -> Iterator[tuple[str, str, WolfSsl]]:
    for kind, table in (("KEX", KEY_EXCHANGES), ("SIG", CA_SIGNATURES)):
        yield from ((kind, name, each.wolfssl) for name, each in table.items() if each.wolfssl)


def _defined(prefix: str, name: str) -> str:
    return f"defined(QR_{prefix}_{name.upper().replace('-', '_')})"


def _settings() -> Iterator[str]:
    yield "/* wolfSSL's public-key algorithms: all the usual ones, or those of one"
    yield " * configuration, for which CMake defines QR_ONE_CONFIGURATION with a QR_KEX_* and"
    yield " * a QR_SIG_*. Each QR_WITH_* adds a further one, and QR_WITH_ALL every one. */"
    holders: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
    keepers: dict[str, dict[str, None]] = defaultdict(dict)
    for kind, name, wolfssl in _in_wolfssl():
        held = ["defined(QR_WITH_ALL)" if wolfssl.extra else "!defined(QR_ONE_CONFIGURATION)"]
        held += [_defined(kind, name)] * bool(wolfssl.constant)
        held += [_defined("WITH", wolfssl.extra or name)] * bool(wolfssl.extra or kind == "SIG")
        holders[wolfssl.settings] |= dict.fromkeys(held)
        if wolfssl.opt_out:
            keepers[wolfssl.opt_out] |= dict.fromkeys(held)
    for settings, conditions in holders.items():
        yield f"\n#if {' || '.join(conditions)}"
        yield from (f"#define {macro}" for macro in settings)
        yield "#endif"
    for macro, conditions in keepers.items():
        yield f"\n#if !({' || '.join(conditions)})\n#define {macro}\n#endif"


def _table() -> Iterator[str]:
    yield "/* The rows of the tables in algorithms.c, which includes this once for each. */"
    for kind, name, wolfssl in _in_wolfssl():
        if kind == "KEX":
            yield "\n#if defined(QR_KEX_ROWS)"
            yield f'{{"{name}", {wolfssl.constant}, "{wolfssl.group_name}"}},\n#endif'
        elif wolfssl.scheme:
            # wolfSSL defines some signatures' constants only if it is built with them.
            yield f"\n#if defined(QR_SIG_ROWS) && defined({wolfssl.settings[0]})"
            yield f'{{"{name}", {wolfssl.constant}, {wolfssl.scheme:#06x}}},\n#endif'


def headers() -> dict[Path, str]:
    parts = {"config/algorithm_settings.h": _settings, "runtime/common/algorithm_rows.h": _table}
    return {
        TARGETS / name: "\n".join([_NOTICE, "/* clang-format off */", *lines(), ""])
        for name, lines in parts.items()
    }


if __name__ == "__main__":
    for path, text in headers().items():
        path.write_text(text)
