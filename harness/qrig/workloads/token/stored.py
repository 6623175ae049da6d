"""The JSON files that the token's commands keep in a certificate folder."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from qrig.core import lock_files
from qrig.core.errors import InputError
from qrig.core.saved_text import as_text
from qrig.services import pki

_FORMAT = 1
_LOCK_SECONDS = 10


class Stored(BaseModel):
    format: int = _FORMAT

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            text = as_text(path.read_bytes())
            if Stored.model_validate_json(text).format > _FORMAT:
                raise InputError(f"{path} was made by a newer qrig. Upgrade qrig to use it.")
            return cls.model_validate_json(text)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        except (ValidationError, UnicodeError):
            raise InputError(f"{path} is damaged. Restore it from a copy.") from None

    @contextlib.contextmanager
    def or_stored(self, path: Path) -> Iterator[Self]:
        """What `path` holds, or else this. It is saved when the block ends without an error."""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with lock_files.locked_folder(path.parent, _LOCK_SECONDS):
                found = self.read(path) if path.exists() else self
                yield found
                pki.replace(path, f"{found.model_dump_json(indent=1)}\n".encode())
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error
