"""The C of the primitives, with one image for each implementation."""

from qrig.build import downloads
from qrig.build.application import Application
from qrig.build.sources import LIBOQS, WOLFSSL, Source
from qrig.core.contents import ImageContents
from qrig.core.paths import TARGETS

# PQClean has no releases, and has since dropped all three algorithms. A crate keeps this snapshot.
PQCLEAN = Source(
    name="pqclean",
    version="pqcrypto-saber-0.1.11",
    landmark="crypto_kem/lightsaber/META.yml",
    wanted=(
        r"common/(fips202\.[ch]|randombytes\.h)"
        r"|crypto_(kem/(kyber512|lightsaber)|sign/dilithium2)/(META\.yml|clean/[\w-]+\.[ch])"
    ),
    sha256="8dbe3101760bc29a658bbd7eaaa3fcca9c97c1d8e7c553fe14e8a8e1a651b6c2",
    routes=(downloads.crate("pqcrypto-saber", "0.1.11"),),
    also_named="pqcrypto-saber",
)


def application(contents: ImageContents) -> Application:
    words = (contents.application or "").split("-")
    return Application(
        contents.application,
        TARGETS / "primitives",
        (WOLFSSL, *(each for each in (LIBOQS, PQCLEAN) if each.name in words)),
        zephyr_folder=TARGETS / "ports/zephyr/primitives",
        uses_board_stack=True,
    )
