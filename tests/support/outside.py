"""An application that lies outside targets/."""

import shutil

from qrig.build.application import Application
from qrig.core.contents import ImageContents
from support.c_programs import C_FOLDER

CONTENTS = ImageContents("fast", application="summing")
ROUNDS, SUM = 1000, 500_500


def application_in(folder, **options):
    shutil.copytree(C_FOLDER / "outside", folder, dirs_exist_ok=True)
    options = {"OPERATION": folder / "library/sum.c", "ROUNDS": str(ROUNDS)} | options
    return Application(
        CONTENTS.application,
        folder / "application",
        options=tuple(options.items()),
        inputs=(folder / "library",),
    )
