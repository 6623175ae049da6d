"""Writes the C headers that follow from qrig.core.algorithms. `make algorithms` runs it."""

from collections.abc import Iterator
from pathlib import Path

from qrig.core.algorithms import KEY_EXCHANGES, SIGNATURES, WolfSsl
from qrig.core.paths import TARGETS

_NOTICE = (
    "/* `make algorithms` writes this from harness/qrig/core/algorithms.py. Do not edit it. */"
)


def _in_wolfssl() -> Iterator[tuple[str, str, WolfSsl]]:
    for kind, table in (("KEX", KEY_EXCHANGES), ("SIG", SIGNATURES)):
        yield from ((kind, name, each.wolfssl) for name, each in table.items() if each.wolfssl)


def _settings() -> Iterator[str]:
    yield "/* wolfSSL's public-key algorithms: all of them, or those of one configuration, for"
    yield " * which CMake defines QR_ONE_CONFIGURATION with a QR_KEX_* and a QR_SIG_*. */"
    opt_outs: dict[str, list[str]] = {}
    for kind, name, wolfssl in _in_wolfssl():
        held = f"defined(QR_{kind}_{name.upper().replace('-', '_')})"
        yield f"\n#if !defined(QR_ONE_CONFIGURATION) || {held}"
        yield from (f"#define {macro}" for macro in wolfssl.settings)
        yield "#endif"
        if wolfssl.opt_out:
            opt_outs.setdefault(wolfssl.opt_out, []).append(held)
    for macro, holders in opt_outs.items():
        yield "\n#if " + " && !".join(["defined(QR_ONE_CONFIGURATION)", *holders])
        yield f"#define {macro}\n#endif"


def _table() -> Iterator[str]:
    yield "/* The rows of the tables in algorithms.c, which includes this once for each. */"
    for kind, name, wolfssl in _in_wolfssl():
        # wolfSSL defines some signatures' constants only if it is built with them.
        is_built = f" && defined({wolfssl.settings[0]})" if kind == "SIG" else ""
        reported = f', "{wolfssl.group_name}"' if kind == "KEX" else ""
        yield f"\n#if defined(QR_{kind}_ROWS){is_built}"
        yield f'{{"{name}", {wolfssl.constant}{reported}}},\n#endif'


def headers() -> dict[Path, str]:
    parts = {"config/algorithm_settings.h": _settings, "runtime/common/algorithm_rows.h": _table}
    return {
        TARGETS / name: "\n".join([_NOTICE, "/* clang-format off */", *lines(), ""])
        for name, lines in parts.items()
    }


if __name__ == "__main__":
    for path, text in headers().items():
        path.write_text(text)
