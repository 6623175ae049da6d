"""What a user has to say about a run, as keys and values."""

from collections.abc import Iterable, Mapping

from qrig.core.errors import InputError
from qrig.core.names import label_name

_MOST_LABELS, _LONGEST_VALUE = 50, 200


def checked_labels(labels: Mapping[str, object] | None) -> dict[str, str]:
    texts = {key: str(value).strip() for key, value in (labels or {}).items()}
    if len(texts) > _MOST_LABELS:
        raise InputError(f"--label: a run can have up to {_MOST_LABELS}.")
    for key, text in texts.items():
        try:
            label_name(key, "a label")
        except ValueError as error:
            raise InputError(f"--label: {error}") from None
        if not (0 < len(text) <= _LONGEST_VALUE and text.isprintable()):
            raise InputError(f"--label: give {key} one line of 1 to {_LONGEST_VALUE} characters.")
    return texts


def typed_labels(options: Iterable[str] | None) -> dict[str, str]:
    labels: dict[str, str] = {}
    for typed in options or ():
        key, equals, value = typed.partition("=")
        if not equals:
            raise InputError(f"--label: give KEY=VALUE, not {typed[:60]!r}.")
        if labels.setdefault(key.strip(), value) != value:
            raise InputError(f"--label: {key[:60]!r} has two values. Keep one.")
    return checked_labels(labels)
