"""The C of the token, and of what verifies its Falcon signatures."""

from qrig.build.application import Application
from qrig.build.images import NATIVE, Image
from qrig.build.sources import LIBOQS, WOLFSSL
from qrig.core.contents import ImageContents
from qrig.core.paths import TARGETS
from qrig.workloads.token.algorithms import DEFAULT_HEAP


def application(contents: ImageContents) -> Application:
    return Application(
        contents.application,
        TARGETS / "token",
        zephyr_folder=TARGETS / "ports/zephyr/token",
        emulated_heap=DEFAULT_HEAP,
    )


def verifier_image() -> Image:
    verifier = Application(
        "falcon-verifier",
        TARGETS / "token/verifier",
        (WOLFSSL, LIBOQS),
        program="qrig-liboqs.so",
        may_sanitize=False,
    )
    return Image(verifier, None, None, NATIVE)
