"""The C of the QKD session."""

from qrig.build.application import Application
from qrig.core.contents import Contents
from qrig.core.paths import TARGETS


def application(contents: Contents) -> Application:
    return Application(contents.application, TARGETS / "qkd")
