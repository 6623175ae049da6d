"""The C of the QKD session."""

from qrig.build.application import Application
from qrig.core.contents import ImageContents
from qrig.core.paths import TARGETS


def application(contents: ImageContents) -> Application:
    return Application(contents.application, TARGETS / "qkd")
