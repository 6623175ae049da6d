"""The C client as a library, and installing it."""

import shutil
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from qrig.boards.host import target as host
from qrig.build import tools
from qrig.build.images import Image
from qrig.core.algorithms import CA_SIGNATURES, KEY_EXCHANGES
from qrig.core.errors import InputError
from qrig.core.paths import TARGETS

_HEADERS = (
    TARGETS / "entropy/include/qrig/client.h",
    *(TARGETS / f"runtime/include/qrig/{name}.h" for name in ("entropy", "port", "status")),
)
_PKG_CONFIG = """\
prefix=${{pcfiledir}}/../..

Name: qrig
Description: Entropy over CoAP and post-quantum DTLS 1.3
Version: {version}
Cflags: -I${{prefix}}/include
Libs: -L${{prefix}}/lib -lqrig -pthread
"""


def client_image() -> Image:
    """With every extra, and with wolfSSL's own arithmetic, which others have reviewed."""
    algorithms = (each.wolfssl for each in (*KEY_EXCHANGES.values(), *CA_SIGNATURES.values()))
    extras = {"known", "mutual", "psk", *(each.extra for each in algorithms if each and each.extra)}
    image = host.TARGET.image("stock", extras=tuple(sorted(extras)))
    application = replace(
        image.application, options=(("QRIG_SDK", "ON"),), program="qrig-fetch", may_sanitize=False
    )
    return replace(image, application=application)


def install(folder: Path) -> list[Path]:
    """Replaces the files of an earlier installation, and touches no others."""
    tools.require(tools.ALWAYS_NEEDED)
    description = folder / "lib/pkgconfig/qrig.pc"
    try:
        description.parent.mkdir(parents=True, exist_ok=True)
        copies = {folder / "include/qrig" / header.name: header for header in _HEADERS}
        copies[folder / "lib/libqrig.a"] = client_image().build().with_name("qrig-client.a")
        # Somebody may have made the sample their own.
        if not (sample := folder / "share/qrig/sample.c").exists():
            copies[sample] = TARGETS / "entropy/linux/sample.c"
        for copy, original in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, copy)
        description.write_text(_PKG_CONFIG.format(version=version("qeaas-rig")))
    except OSError as error:
        raise InputError(f"cannot install into {folder}: {error.strerror}") from error
    return [*copies, description]
