"""Third-party sources: fetched once, checked against a pinned hash, then patched."""

import contextlib
import hashlib
import logging
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from qrig.build import cache, downloads
from qrig.core.errors import InputError, QrigError
from qrig.core.paths import TARGETS, cache_folder
from qrig.core.processes import ToolError, run_tool

_log = logging.getLogger(__name__)


class Patch(NamedTuple):
    name: str
    text: str


@dataclass(frozen=True)
class Source:
    name: str
    version: str
    landmark: str  # a file that shows where the tree starts in an archive
    wanted: str  # a pattern for the files that the build can reach
    sha256: str  # of those files, so that it holds for every route
    routes: tuple[downloads.Route, ...]
    also_named: str | None = None  # what its archive is called, if not by its name
    origin: Path | None = None  # of a user's own copy
    own_patches: tuple[Patch, ...] = ()

    @property
    def patches(self) -> list[Patch]:
        ours = sorted((TARGETS / "patches" / self.name).glob("*.patch"))
        return [*(Patch(path.stem, path.read_text()) for path in ours), *self.own_patches]

    @property
    def identity(self) -> str:
        inputs = [self.sha256, *(patch.text for patch in self.patches)]
        return hashlib.sha256("\0".join(inputs).encode()).hexdigest()[:16]

    @property
    def folder(self) -> Path:
        return cache_folder("sources") / f"{self.name}-{self.version}-{self.identity}"


WOLFSSL = Source(
    name="wolfssl",
    version="5.9.4",
    landmark="wolfcrypt/src/wc_mlkem.c",
    wanted=r"(src|wolfcrypt/src)/\w+\.[chS]|wolfssl/(wolfcrypt/|openssl/)?(?!options\.h)[\w-]+\.h",
    sha256="61abbbfc89cdc8814e96dad3c00ad6ce56d22813b5e9e028196835f85cc631ec",
    routes=(
        downloads.crate("wolfssl-sys", "5.3.0"),
        downloads.release(
            "https://github.com/wolfSSL/wolfssl/archive/refs/tags/v5.9.4-stable.tar.gz"
        ),
    ),
)
LIBCOAP = Source(
    name="libcoap",
    version="4.3.5",
    landmark="src/coap_wolfssl.c",
    wanted=r"src/coap_\w+\.c|include/coap3/(?!coap_defines\.h)\w+\.h",
    sha256="1f38d68eaa2b3bed3ecee5396b1730c3764ce8255b13262e2964143910114f6c",
    routes=(
        downloads.debian_source("libcoap3", "sid"),
        downloads.release("https://github.com/obgm/libcoap/archive/refs/tags/v4.3.5.tar.gz"),
    ),
)
LIBOQS = Source(
    name="liboqs",
    version="0.13.0",
    landmark="src/oqsconfig.h.cmake",
    wanted=(
        r"CMakeLists\.txt|\.CMake/\w+\.(c|cmake|cmake\.in)"
        r"|src/(?!.*(hqc|libjade_kyber|lms|xmss)[\w-]*/)([\w-]+/)*[\w.-]+\.([chSsi]|inc|data|macros|cmake|in|txt)"
        r"|tests/(speed_(kem|sig)\.c|system_info\.c|ds_benchmark\.h|KATs/(kem|sig)/kats\.json)"
    ),
    sha256="5e005ea4eaa9a9cf599c9e9e6b57179fae1aa09d354f4c63a6e03a5edf8a75f0",
    routes=(
        downloads.crate("oqs-sys", "0.11.0"),
        downloads.release(
            "https://github.com/open-quantum-safe/liboqs/archive/refs/tags/0.13.0.tar.gz"
        ),
    ),
)
# What `qrig sources` prints, for a build of your own. Others are fetched when an image needs them.
SOURCES = (WOLFSSL, LIBCOAP)


def _wanted_in(source: Source, members: Mapping[str, Callable[[], bytes]]) -> dict[str, bytes]:
    landmarks = [name for name in members if f"/{name}".endswith(f"/{source.landmark}")]
    if not landmarks:
        raise LookupError(f"it does not hold {source.name}'s {source.landmark}")
    root = min(landmarks, key=len).removesuffix(source.landmark)
    inside = {name.removeprefix(root): name for name in members if name.startswith(root)}
    return {
        name: members[whole]()
        for name, whole in inside.items()
        if re.fullmatch(source.wanted, name)
    }


def _content(archive: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    file = archive.extractfile(member)
    assert file is not None
    return file.read()


def read_wanted(source: Source, origin: Path) -> dict[str, bytes]:
    """The wanted files of a tree or an archive. Their names match `wanted`, so none can escape."""
    try:
        if origin.is_dir():
            files = {p.relative_to(origin).as_posix(): p for p in cache.files_below(origin)}
            return {n: p.read_bytes() for n, p in files.items() if re.fullmatch(source.wanted, n)}
        if origin.suffix.lower() == ".zip":
            with zipfile.ZipFile(origin) as zipped:
                return _wanted_in(source, {n: partial(zipped.read, n) for n in zipped.namelist()})
        with tarfile.open(origin) as tar:
            members = {each.name: partial(_content, tar, each) for each in tar if each.isfile()}
            return _wanted_in(source, members)
    except (tarfile.TarError, zipfile.BadZipFile, EOFError, OSError, LookupError) as error:
        why = str(error).partition("\n")[0].rstrip(":")
        raise QrigError(f"{origin.name} cannot be read: {why}") from error


def _unpack(source: Source, origin: Path, tree: Path) -> None:
    files = read_wanted(source, origin)
    if (found := cache.hash_contents(files.items())) != source.sha256:
        raise QrigError(
            f"{origin.name} is not the pinned {source.name} {source.version}: "
            f"its files hash to {found}, not {source.sha256}"
        )
    for name, content in files.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_bytes(content)


def _users_copies(source: Source) -> list[Path]:
    if source.origin or not (named := os.environ.get("QRIG_SOURCES")):
        return []
    folder = Path(named).expanduser()
    if not folder.is_dir():
        raise QrigError(f"QRIG_SOURCES names {folder}, which is not a folder")
    names = (source.name, source.also_named or source.name)
    paths = sorted(folder.iterdir())
    return [path for path in paths if any(name in path.name.lower() for name in names)]


def _patch(tree: Path, patch: Patch, *options: str) -> None:
    with tempfile.NamedTemporaryFile() as file:
        file.write(patch.text.encode())
        file.flush()
        # Without --forward, a patch that is already in would be taken out.
        command = ["patch", "-p1", "--fuzz=0", "--no-backup-if-mismatch", "--batch", "--forward"]
        run_tool([*command, *options, "-i", file.name], seconds=60, cwd=tree)


def _apply(source: Source, tree: Path, patch: Patch) -> None:
    if source.origin and patch not in source.own_patches:
        # A user's copy may have our fix already.
        with contextlib.suppress(ToolError):
            return _patch(tree, patch, "--reverse", "--dry-run")
    try:
        return _patch(tree, patch)
    except ToolError as error:
        said = re.sub(r" -- saving rejects.*", "", error.output).strip().splitlines()
        raise InputError(
            f"the patch {patch.name} does not apply to "
            f"{source.origin or f'{source.name} {source.version}'}: {'; '.join(said[-4:])}"
        ) from None


def _obtain(source: Source, scratch: Path) -> Path:
    _log.info("Fetching %s %s", source.name, source.origin or source.version)
    tree = scratch / "tree"
    refusals = []
    for route in (*map(downloads.at_hand, _users_copies(source)), *source.routes):
        try:
            _unpack(source, route(Path(tempfile.mkdtemp(dir=scratch))), tree)
            break
        except QrigError as error:
            _log.info("  %s", str(error).splitlines()[0])
            refusals.append(f"- {error}")
            shutil.rmtree(tree, ignore_errors=True)
    else:
        raise QrigError(
            f"cannot get {source.name} {source.version}:\n" + "\n".join(refusals) + "\n"
            "Put its archive or unpacked tree in a folder, and set QRIG_SOURCES to that folder."
        )
    for patch in source.patches:
        _apply(source, tree, patch)
    return tree


def _cached(source: Source) -> Path:
    return cache.ensure(source.folder, lambda scratch: _obtain(source, scratch))


def _difference(source: Source, theirs: dict[str, bytes]) -> str:
    try:
        patched = _cached(source)
    except QrigError:
        return "the pinned files could not be fetched, to tell which of its files differ"
    with tempfile.TemporaryDirectory() as scratch:
        tree = shutil.copytree(patched, Path(scratch, "tree"))
        for patch in reversed(source.patches):
            _patch(tree, patch, "--reverse")
        pinned = read_wanted(source, tree)
    first, *rest = sorted(n for n in {*pinned, *theirs} if pinned.get(n) != theirs.get(n))
    how = "is missing" if first not in theirs else "differs" if first in pinned else "is new"
    return f"{first} {how}" + (f", and {len(rest):,} more do not match" if rest else "")


@lru_cache
def _check_copy(source: Source, copy: Path, _changed: frozenset[tuple[Path, int]]) -> None:
    try:
        theirs = read_wanted(source, copy)
    except QrigError:
        return  # such as a signature file, whose name only mentions the library
    if theirs and cache.hash_contents(theirs.items()) != source.sha256:
        raise InputError(
            f"QRIG_SOURCES: {copy} is not the pinned {source.name} {source.version}: "
            f"{_difference(source, theirs)}. qrig would not measure that code. Move the copy out "
            "of that folder, and name it in a campaign's [profiles] to measure it."
        )


def check_users_copies(source: Source) -> None:
    """Refuses an edited copy, since its owner would take our figures for its own."""
    for copy in _users_copies(source):
        files = cache.files_below(copy) if copy.is_dir() else [copy]
        _check_copy(source, copy, frozenset((f, f.stat().st_ctime_ns) for f in files if f.exists()))


def fetch(source: Source) -> Path:
    """The folder of the patched source."""
    check_users_copies(source)
    return _cached(source)


def cmake_folders(wanted: Iterable[Source] = SOURCES) -> dict[str, Path]:
    """Each source, fetched, under the name of the CMake variable that takes it."""
    return {f"{source.name.upper()}_DIR": fetch(source) for source in wanted}
