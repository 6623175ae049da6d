"""Reading a folder in PQClean's layout."""

import re
from collections.abc import Sequence
from pathlib import Path

from qrig.build import downloads
from qrig.build.sources import Source
from qrig.core.errors import InputError
from qrig.workloads.benchmark import code

# For a scheme that comes without PQClean's hashes and ciphers. PQClean has no releases.
COMMON = Source(
    name="pqclean_common",
    version="pqcrypto-internals-0.2.11",
    landmark="cfiles/fips202.c",
    wanted=r"(include|cfiles)/(?!randombytes)[\w-]+\.[ch]",
    sha256="7abd859a7781471f6c44f5404a6cbebcd6f2996c620c85f850c2fe6afcfe31f3",
    routes=(downloads.crate("pqcrypto-internals", "0.2.11"),),
    also_named="pqcrypto-internals",
)
_KEYPAIR = re.compile(r"\b(\w*)crypto_(kem|sign)_keypair\s*\(")


def _implementation(folder: Path, named: str | None) -> Path:
    if not folder.is_dir():
        raise InputError(f"pqclean: {folder} is not a folder.")
    if (folder / "api.h").is_file() and not named:
        return folder
    present = sorted(path.parent.name for path in folder.glob("*/api.h"))
    if not present:
        raise InputError(
            f"pqclean: {folder} has no api.h, nor has a folder in it. Give one scheme's folder, "
            "such as crypto_kem/ml-kem-512."
        )
    if (chosen := named or (present[0] if len(present) == 1 else "clean")) not in present:
        raise InputError(f"implementation: {folder} has {', '.join(present)}, and no {chosen}.")
    return folder / chosen


def read(
    folder: Path, implementation: str | None, sources: Sequence[Path], include: Sequence[Path]
) -> code.Code:
    chosen = _implementation(folder, implementation)
    if not (found := _KEYPAIR.search(code.read_text(chosen / "api.h"))):
        raise InputError(f"{chosen}/api.h has neither crypto_kem_keypair nor crypto_sign_keypair.")
    places = (parent / "common" for parent in chosen.parents[:3])
    common = next((each for each in places if (each / "randombytes.h").is_file()), None)
    # The board's pool stands in for the generator there, which asks an operating system.
    shared = [f for f in sorted(common.glob("*.c")) if f.stem != "randombytes"] if common else []
    scheme = code.Scheme("kem" if found[2] == "kem" else "sig", found[1], needs_common=not common)
    folders = [chosen, *include, *filter(None, [common])]
    return code.read([chosen, *shared, *sources], folders, scheme)
