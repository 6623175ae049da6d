"""The C of the entropy client, the server and the OpenSSL provider."""

from qrig.build.application import Application
from qrig.build.images import NATIVE, Image
from qrig.build.sources import LIBCOAP, WOLFSSL
from qrig.core.contents import ImageContents
from qrig.core.paths import TARGETS


def application(contents: ImageContents) -> Application:
    return Application(
        None, TARGETS / "entropy", (WOLFSSL, LIBCOAP), zephyr_folder=TARGETS / "ports/zephyr/app"
    )


def server_image() -> Image:
    server = Application(
        "server",
        TARGETS / "server",
        (WOLFSSL, LIBCOAP),
        inputs=(TARGETS / "entropy/protocol",),
        program="qrig-server",
    )
    return Image(server, None, None, NATIVE)


def provider_image() -> Image:
    provider = Application(
        "provider",
        TARGETS / "server/provider",
        inputs=(TARGETS / "server", TARGETS / "entropy/protocol"),
        program="qrig.so",
        may_sanitize=False,
    )
    return Image(provider, None, None, NATIVE)
