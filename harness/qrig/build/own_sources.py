"""A user's own copy of a library, and their patches, in place of what is pinned."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from qrig.build import cache, downloads, sources
from qrig.build.sources import LIBCOAP, LIBOQS, WOLFSSL, Patch, Source
from qrig.core.errors import InputError, QrigError
from qrig.core.saved_text import read_text

# Wider than the pinned patterns, since new code may include new files. The first that fits a patch
# gets it, so the one that takes any file in src/ comes last.
_REACHABLE = {
    LIBCOAP: r"src/coap_\w+\.[ch]|include/coap3/(?!coap_defines\.h)\w+\.h",
    WOLFSSL: r"(src|(wolfcrypt/src|wolfssl)(/[\w-]+)*)/(?!options\.h)[\w.-]+\.([chSi]|inc)",
    LIBOQS: LIBOQS.wanted,
}
_HEADINGS = re.compile(r"^--- (\S+).*\n\+\+\+ (\S+).*\n", re.M)
_NO_FILE = "/dev/null"


def _copy_of(pinned: Source, origin: Path) -> Source:
    if not origin.exists():
        raise InputError(f"{pinned.name}: there is no {origin}.")
    if origin.is_dir() and not (origin / pinned.landmark).is_file():
        raise InputError(
            f"{pinned.name}: {origin} has no {pinned.landmark}. Give the top of the library's "
            f"tree, in a version near {pinned.version}."
        )
    source = replace(pinned, wanted=_REACHABLE[pinned], version="own", origin=origin)
    try:
        files = sources.read_wanted(source, origin)
    except QrigError as error:
        raise InputError(f"{pinned.name}: {error}") from None
    sha256 = cache.hash_contents(files.items())
    return replace(source, sha256=sha256, routes=(downloads.at_hand(origin),))


def _within(library: Source, path: str) -> str | None:
    """git puts one folder before a name, and diff may put none or more."""
    parts = path.split("/")
    names = ("/".join(parts[depth:]) for depth in (1, 0, *range(2, len(parts))))
    return next((name for name in names if re.fullmatch(_REACHABLE[library], name)), None)


def _read_patch(path: Path) -> tuple[Source, Patch]:
    """Leaves out what it does to files that are never built, such as tests and manuals."""
    parts = _HEADINGS.split(read_text(path))[1:]
    changes = list(zip(parts[::3], parts[1::3], parts[2::3], strict=True))
    code = [name for *names, _ in changes for name in names if name.endswith((".c", ".h", ".S"))]
    counts = {each: sum(bool(_within(each, name)) for name in code) for each in _REACHABLE}
    library = max(counts, key=counts.__getitem__)
    if not counts[library]:
        raise InputError(
            f"patches: {path} changes no code of wolfSSL, libcoap or liboqs. Make it with "
            "`git diff` or `diff -u`."
        )
    kept = ""
    for old, new, body in changes:
        if name := _within(library, old if new == _NO_FILE else new):
            before, after = (each if each == _NO_FILE else f"a/{name}" for each in (old, new))
            hunks = re.match(r"(?:(?:[-+ @\\].*)?(?:\n|\Z))*", body)
            assert hunks
            kept += f"--- {before}\n+++ {after}\n{hunks[0]}\n"
    return library, Patch(path.stem, kept)


def changed(copies: Mapping[Source, Path], patches: Sequence[Path]) -> tuple[Source, ...]:
    """The libraries that these change. Raises InputError."""
    found = {pinned: _copy_of(pinned, origin) for pinned, origin in copies.items()}
    for pinned, patch in map(_read_patch, patches):
        source = found.get(pinned, pinned)
        found[pinned] = replace(source, own_patches=(*source.own_patches, patch))
    return tuple(found.values())
