"""The emulated board's storage, in the file format of targets/ports/host/storage.c."""

import contextlib
import io
import os
from pathlib import Path

from qrig.core import lock_files
from qrig.core.errors import InputError

_MAGIC, FORMAT = b"qrig token storage\0", 1
RECORDS, _RECORD_BYTES = 33, 1024


class NewerStorageError(InputError):
    pass


def _private(name: str | Path, flags: int) -> int:
    return os.open(name, flags | os.O_CREAT | os.O_NOFOLLOW, 0o600)


def _read(path: Path) -> list[bytes]:
    try:
        with path.open("rb") as file:
            rest = io.BytesIO(file.read(2 * RECORDS * _RECORD_BYTES))
    except FileNotFoundError:
        return [b""] * RECORDS
    if rest.read(len(_MAGIC)) != _MAGIC:
        raise InputError(f"{path} is not a token's storage. Give --storage another file.")
    if (version := int.from_bytes(rest.read(1))) > FORMAT:
        raise NewerStorageError(f"{path} is in format {version}, from a newer qrig. Upgrade qrig.")
    records, is_sound = [], version == FORMAT
    for _ in range(RECORDS):
        length = int.from_bytes(prefix := rest.read(2))
        records.append(rest.read(length))
        is_sound &= len(prefix) == 2 and len(records[-1]) == length <= _RECORD_BYTES
    if not is_sound or rest.read(1):
        raise InputError(f"{path} is damaged. Restore it, or start a token in another file.")
    return records


class StorageFile:
    def __init__(self, path: Path) -> None:
        """Raises InputError with the cause."""
        with contextlib.ExitStack() as stack:
            try:
                lock = _private(f"{path}.lock", os.O_RDWR)
                stack.callback(os.close, lock)
                if not lock_files.take(lock):
                    raise InputError(f"cannot use {path}: another qrig is using it.")
                self.records = _read(path)
            except OSError as error:
                raise InputError(f"cannot use {path}: {error.strerror}.") from error
            self._path, self.close = path, stack.pop_all().close

    def write(self, number: int, data: bytes) -> None:
        records = [data if n == number else old for n, old in enumerate(self.records)]
        partial = f"{self._path}.partial"
        with open(partial, "wb", opener=_private) as file:
            file.write(_MAGIC + bytes([FORMAT]))
            file.writelines(len(record).to_bytes(2) + record for record in records)
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, self._path)
        self.records = records
        folder = os.open(self._path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
