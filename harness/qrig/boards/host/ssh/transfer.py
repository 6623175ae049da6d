"""Copying folders to and from a board. A copy counts only once it has the original's hash."""

import hashlib
import io
import tarfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from qrig.boards.host.ssh.ssh import Login
from qrig.device.faults import BoardUnusableError

_SECONDS = 1800


def digest(root: Path, files: Sequence[Path]) -> str:
    """What `digest` in common.sh gives for a folder of these files."""
    names = sorted(file.relative_to(root).as_posix() for file in files)
    sums = (f"{hashlib.sha256((root / n).read_bytes()).hexdigest()}  ./{n}\n" for n in names)
    return hashlib.sha256("".join(sums).encode()).hexdigest()


def _archive(root: Path, files: Sequence[Path]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=3, dereference=True) as archive:
        for file in files:
            archive.add(file, file.relative_to(root).as_posix())
    return packed.getvalue()


def upload(login: Login, root: Path, files: Sequence[Path], folder: PurePosixPath) -> bool:
    """Whether the board needed them."""
    with login.running(f"copying {root.name}", "receive", folder, digest(root, files)) as shell:
        if is_needed := shell.read_line(_SECONDS) == b"send":
            archive = _archive(root, files)
            shell.write(b"%d\n" % len(archive) + archive)
        shell.read_to_the_end(_SECONDS)
    return is_needed


def download(login: Login, folder: PurePosixPath, into: Path) -> Path:
    """Of a folder of programs, with no folders in it."""
    with login.running(f"fetching {folder.name}", "send", folder) as shell:
        expected = shell.read_line(_SECONDS).decode(errors="replace")
        packed = shell.read_to_the_end(_SECONDS)
    into.mkdir()
    try:
        with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
            for member in archive:
                if member.isfile() and (content := archive.extractfile(member)):
                    # Only the last part of the name, so that the board cannot choose the place.
                    file = into / PurePosixPath(member.name).name
                    file.write_bytes(content.read())
                    file.chmod(member.mode & 0o755 | 0o600)
    except (tarfile.TarError, EOFError, OSError) as error:
        raise BoardUnusableError(f"{folder.name} could not be fetched from it: {error}") from error
    if digest(into, list(into.iterdir())) != expected:
        raise BoardUnusableError(f"{folder.name} was damaged on its way here. Try again")
    return into
