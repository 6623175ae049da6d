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


def _in_aws_lc(kind: str, sha256: str) -> Source:
    """AWS-LC's copy names no release of its own, so the crate's version stands for it."""
    crate, version = "aws-lc-sys", "0.48.0"
    folder = f"aws-lc/crypto/fipsmodule/ml_{kind}/ml{kind}"
    return Source(
        name=f"ml{kind}-native",
        version=f"{crate}-{version}",
        landmark=f"{folder}/ml{kind}_native_bcm.c",
        wanted=rf"{folder}/\w+\.(c|h|inc)",
        sha256=sha256,
        routes=(downloads.crate(crate, version),),
        also_named=crate,
    )


MLKEM_NATIVE = _in_aws_lc("kem", "a892301185837ede4b19c51704b297a961c00e9752bb822afc3fbfa5c02077c8")
MLDSA_NATIVE = _in_aws_lc("dsa", "4f15cb79d6c994525dd0874d280246e73311e45d8dc8fab159da3d3eff14249e")


def application(contents: ImageContents) -> Application:
    libraries = (LIBOQS, PQCLEAN, MLKEM_NATIVE, MLDSA_NATIVE)
    name = contents.application or ""
    return Application(
        contents.application,
        TARGETS / "primitives",
        (WOLFSSL, *(each for each in libraries if name.startswith(f"primitives-{each.name}"))),
        zephyr_folder=TARGETS / "ports/zephyr/primitives",
        uses_board_stack=True,
    )
