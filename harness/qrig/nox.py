"""nox sessions for a lab's own repository. docs/automation.md describes them.

They run in the environment that nox does, which has qrig.
"""

import os
import sys
from pathlib import Path

import nox

from qrig.campaign.campaign_file import load_campaign
from qrig.campaign.rig_file import load_rig
from qrig.campaign.sessions import sessions_of
from qrig.core.errors import QrigError

_QRIG = (sys.executable, "-m", "qrig")


def add_sessions(campaign: str | Path = "campaign.toml", rig: str | Path | None = None) -> None:
    """Paths start from the noxfile's folder. QRIG_CAMPAIGN and QRIG_RIG replace the arguments."""
    chosen = os.environ.get("QRIG_CAMPAIGN") or str(campaign)
    rig = os.environ.get("QRIG_RIG") or rig
    on_rig = [f"--rig={rig}"] if rig else []
    try:
        globs = sessions_of(load_campaign(chosen, iterations=1), load_rig(rig))
    except QrigError as error:
        sys.exit(f"qrig: {error}")

    @nox.session(python=False)
    def tests(session: nox.Session) -> None:
        """Your own tests, on the rig's boards. Arguments after -- go to pytest."""
        session.run(sys.executable, "-m", "pytest", *on_rig, *session.posargs)

    @nox.session(python=False, default=False, name="campaign")
    def whole_campaign(session: nox.Session) -> None:
        """Run the campaign. Arguments after -- go to `qrig run`."""
        session.run(*_QRIG, "run", chosen, *on_rig, *session.posargs)

    @nox.session(python=False, default=False, tags=["measure"])
    @nox.parametrize("only", [nox.param(glob, id=name) for name, glob in globs.items()])
    def config(session: nox.Session, only: str) -> None:
        """Measure one configuration. Arguments after -- go to `qrig run`."""
        session.run(*_QRIG, "run", chosen, f"--only={only}", *on_rig, *session.posargs)

    @nox.session(python=False, default=False)
    def notebooks(session: nox.Session) -> None:
        """Execute every notebook, and leave the files as they are."""
        for notebook in sorted(Path("notebooks").glob("*.ipynb")):
            session.run(sys.executable, "-m", "jupyter", "execute", "--timeout=1800", notebook)
