"""The statuses of a sample that mean the same in every workload."""

# Why a board has no figure for a cell. These are findings, and do not fail a run.
DOES_NOT_FIT, CHECK_DOES_NOT_FIT, NOT_ENABLED = ABSENCES = (
    "does-not-fit",
    "check-does-not-fit",
    "not-enabled",
)


def has_failed(status: str) -> bool:
    return status not in ("ok", *ABSENCES)


def is_wrong_result(status: str) -> bool:
    """Unlike a lost packet or a reset, this is never bad luck, so no budget allows it."""
    return status.startswith("wrong-") or status == "bad-entropy"
