"""A campaign's configurations. noxfile.py lists them with no dependency installed."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from qrig.core import algorithms, profiles
from qrig.core.cell import Cell
from qrig.core.names import normalize
from qrig.workloads.entropy import sessions
from qrig.workloads.primitives import algorithms as primitives
from qrig.workloads.qkd import dimensions as hybrid
from qrig.workloads.token import algorithms as tokens

DEFAULTS: dict[str, Any] = {
    "kex": ("ml-kem-512",),
    "sig": ("ml-dsa-44",),
    "verify": (True,),
    "profile": ("fast",),
    "base": profiles.DEFAULT_BASE,
    "session": (sessions.FULL,),
    "cipher": (),  # the profile's
    "paired": False,
    "algorithm": ("*",),
    "implementation": (primitives.WOLFSSL, primitives.PQCLEAN),
    "op": tuple(dict.fromkeys([*primitives.EVERY_OP, *tokens.OPS])),
    "tls": ("1.3",),
    "combiner": hybrid.COMBINERS,
    "trials": ("handshake",),
}
Configuration = tuple[str | None, str | None, bool | None]


def combine(
    kexes: Sequence[str], sigs: Sequence[str], verifies: Sequence[bool], *, paired: bool = False
) -> Iterator[Configuration]:
    """If paired, each key exchange gets only the signature in the same place of its list."""
    secured = [kex for kex in kexes if kex != algorithms.PLAIN]
    if paired and len(secured) != len(sigs):
        raise ValueError(
            f"paired = true needs one signature for each key exchange, not {len(sigs)} for "
            f"{len(secured)}."
        )
    for kex in kexes:
        if kex == algorithms.PLAIN:
            yield kex, None, None
            continue
        for sig, verify in itertools.product(
            [sigs[secured.index(kex)]] if paired else sigs, verifies
        ):
            yield kex, sig, verify


def session_choices(
    sig: str | None, kinds: Iterable[str], ciphers: Sequence[str] | None
) -> list[tuple[str | None, str | None]]:
    """Each session with each cipher. None stands for the profile's, or for no DTLS."""
    choices: Sequence[str | None] = [*ciphers] if ciphers else [None]
    return list(itertools.product(kinds, choices)) if sig else [(None, None)]


def _values(table: Mapping[str, Any], key: str, proper: Callable[[str], Any]) -> list[Any]:
    typed = next((value for name, value in table.items() if normalize(name) == key), DEFAULTS[key])
    return [proper(str(value)) for value in (typed if isinstance(typed, list | tuple) else [typed])]


def _table(outer: Mapping[str, Any], name: str) -> dict[str, Any]:
    """It may come in several parts, each spelled in its own way."""
    parts = [
        part for key, part in outer.items() if normalize(key) == name and isinstance(part, dict)
    ]
    return {key: value for part in parts for key, value in part.items()}


def _profiles(campaign: Mapping[str, Any]) -> dict[str, str | None]:
    bases = {
        name: _values(table, "base", profiles.shipped_name)[0]
        for name, table in _table(campaign, "profiles").items()
        if isinstance(table, dict)
    }
    return profiles.resolve(_values(_table(campaign, "matrix"), "profile", str), bases)


def _truth(typed: str) -> bool:
    return typed.lower() in ("true", "t", "yes", "y", "on", "1", "1.0")


def _has_hybrid_cell(matrix: Mapping[str, Any], combined: Iterable[Configuration]) -> bool:
    return any(
        verify and not hybrid.why_not(str(kex), sig, tls, combiner)
        for (kex, sig, verify), tls, combiner in itertools.product(
            combined,
            _values(matrix, "tls", hybrid.tls_version),
            _values(matrix, "combiner", hybrid.combiner_name),
        )
    )


def _implementations(matrix: Mapping[str, Any], trial: str, profile: str) -> Iterator[str]:
    """Those that have a cell on a Linux board, with repeats."""
    chosen_ops = {*_values(matrix, "op", primitives.op_name)}
    for algorithm, name in primitives.implemented(
        _values(matrix, "algorithm", primitives.algorithm_name),
        _values(matrix, "implementation", primitives.implementation_name),
    ):
        ops = primitives.PRIMITIVES[algorithm].ops
        is_chosen = chosen_ops.intersection(ops[-1:] if trial == "leakage" else ops)
        if is_chosen and not primitives.why_not(name, profile, "host"):
            yield name


def configurations_in(campaign: Mapping[str, Any]) -> dict[str, str]:
    """Each one's name, and the glob that selects its cells. The pool trial, which has no key
    exchange, counts as one for each profile, and primitives as one for each implementation.
    Checks only what it reads; raises ValueError."""
    matrix = _table(campaign, "matrix")
    trials = set(_values(campaign, "trials", normalize))
    combined = list(
        combine(
            _values(matrix, "kex", algorithms.kex_name),
            _values(matrix, "sig", algorithms.tls_sig_name),
            _values(matrix, "verify", _truth),
            paired=any(_values(matrix, "paired", _truth)),
        )
    )
    kinds = _values(matrix, "session", sessions.session_name)
    ciphers = _values(matrix, "cipher", sessions.cipher_name)
    found = {}
    for profile, base in _profiles(campaign).items():
        built_as = base or profile
        for kex, sig, verify in (
            combined if trials - {"pool", "primitive", "leakage", "hybrid", "token"} else ()
        ):
            if sig and sig not in algorithms.SIGNATURES:
                continue
            bare = Cell(
                board="", target="", trial="", kex=kex, sig=sig, verify=verify, profile=built_as
            )
            for session, cipher in session_choices(sig, kinds, ciphers):
                if not sessions.why_not(built_as, verify, session, cipher):
                    cell = replace(bare, session=session, cipher=cipher)
                    name = "/".join([cell.configuration, *cell.session_conditions.values()])
                    # The digit starts the size, which keeps a board of the same name, and any
                    # other session, from matching.
                    found[f"{name}/{profile}"] = f"{name}/[0-9]*/{profile}"
        if "pool" in trials:
            found[f"pool/{profile}"] = f"pool/*/{profile}"
        for trial in sorted(trials & {"hybrid", "token"}) if profile == "fast" else ():
            # Each is whole, since it is read against its controls.
            if trial != "hybrid" or _has_hybrid_cell(matrix, combined):
                found[f"{trial}/fast"] = f"{trial}/*/fast"
        for trial in sorted(trials & {"primitive", "leakage"}):
            for name in _implementations(matrix, trial, built_as):
                if trial == "leakage":  # whole, or its verdicts would lack their controls
                    found[f"{trial}/{profile}"] = f"{trial}/*/{profile}"
                else:
                    found[f"{trial}/{name}/{profile}"] = f"{trial}/*/{name}/{profile}"
    return found
