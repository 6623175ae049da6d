"""`nox` runs the checks and the tests, each in an environment of its own."""

import nox

nox.options.sessions = ["lint", "tests"]


@nox.session
def lint(session: nox.Session) -> None:
    """ruff, mypy, import-linter and clang-format."""
    session.install("-e", ".[dev]")
    # The Makefile holds the commands, so that `make test` and nox cannot drift apart.
    session.run("make", "lint", f"BIN={session.bin}", "ENVIRONMENT=", external=True)


@nox.session
def tests(session: nox.Session) -> None:
    """The tests, with the C under sanitizers. Arguments after -- go to pytest."""
    session.install("-e", ".[dev]")
    session.run("qrig", "doctor")
    session.run("pytest", *session.posargs)


@nox.session
def campaign(session: nox.Session) -> None:
    """Run a campaign. Arguments after -- go to `qrig run`."""
    session.install(".")
    session.run("qrig", "run", *session.posargs)
