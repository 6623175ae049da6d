"""The shipped ways to build the firmware, and the names that a campaign may give its own."""

from collections.abc import Mapping, Sequence

from qrig.core.names import choose, label_name, normalize

PAPER, FAST, STOCK = SHIPPED = ("paper", "fast", "stock")
# The profile of whatever another project built.
ORIGINAL = "original"
DEFAULT_BASE = STOCK


def shipped_name(typed: str) -> str:
    return choose(typed, SHIPPED, "profile")


def own_name(name: str) -> str:
    label_name(name, "a profile")
    if normalize(name) in (*SHIPPED, ORIGINAL):
        raise ValueError(f"qrig has a profile named {normalize(name)!r}. Give yours another name.")
    return name


def resolve(listed: Sequence[str], bases: Mapping[str, str]) -> dict[str, str | None]:
    """Each listed profile by its proper name, with its base. A shipped one has none."""
    if len(set(map(normalize, bases))) < len(bases):
        raise ValueError("two profiles' names differ only in case or punctuation. Rename one.")
    try:
        names = [choose(typed, [*SHIPPED, *bases], "profile") for typed in listed]
    except ValueError as error:
        raise ValueError(f"matrix.profile: {error}") from None
    if bases and bases.keys().isdisjoint(names):
        name, base = next(iter(bases.items()))
        raise ValueError(
            f'[profiles] only defines them. To measure one, add profile = ["{base}", "{name}"] '
            "under [matrix]."
        )
    return {name: bases.get(name) for name in names}
