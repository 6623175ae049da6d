"""What a board says about itself, and whether it can build or run our images."""

import hashlib
import ipaddress
import platform
import struct
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from qrig.boards.host.shell import Facts, read_facts
from qrig.boards.host.ssh.ssh import Login
from qrig.device.faults import BoardUnusableError

# Each program, with its Debian package.
_TO_RUN = {"tar": "tar", "gzip": "gzip", "flock": "util-linux", "sha256sum": "coreutils"}
_TO_RUN |= {"find": "findutils", "xargs": "findutils"}
_TO_BUILD = {"cc": "gcc", "cmake": "cmake", "ninja": "ninja-build"}
_KIB_FOR_A_COMPILER = 400_000
_SURVEY_SECONDS = 120


def _is_loopback(connection: str) -> bool:
    """Of SSH_CONNECTION: the client's address and port, then the server's."""
    try:
        client = ipaddress.ip_address(connection.partition(" ")[0])
    except ValueError:
        return False
    return (getattr(client, "ipv4_mapped", None) or client).is_loopback


@dataclass(frozen=True)
class Machine:
    facts: Facts

    def fact(self, key: str) -> str:
        return next(iter(self.facts[key]), "")

    @property
    def model(self) -> str:
        return self.fact("model") or self.fact("processor") or "unknown processor"

    @property
    def hardware(self) -> str:
        core = self.fact("core").rpartition(",")[2]
        cores = f"{self.fact('cores')} cores" if self.fact("cores") else ""
        return ", ".join(filter(None, [self.model, core, self.fact("architecture"), cores]))

    @property
    def description(self) -> str:
        """Tells two boards of one model apart, without giving away a serial number."""
        identity = " ".join(["qrig", *(self.facts["identity"] or self.facts["name"])])
        return f"{self.hardware}, unit {hashlib.sha256(identity.encode()).hexdigest()[:8]}"

    @property
    def cache(self) -> PurePosixPath:
        return PurePosixPath(self.fact("cache"))

    @property
    def jobs(self) -> int:
        """As many compilers as fit its memory."""
        kib = int(self.fact("memory").removesuffix("kB") or 0)
        return max(1, min(int(self.fact("cores") or 1), kib // _KIB_FOR_A_COMPILER))

    @property
    def shares_our_kernel(self) -> bool:
        ours = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return self.fact("kernel_boot") == ours

    @property
    def shares_our_loopback(self) -> bool:
        # The far end of a tunnel sees a loopback address too.
        return _is_loopback(self.fact("connection")) and self.shares_our_kernel


def _check_tools(machine: Machine, needed: dict[str, str]) -> None:
    missing = {program: needed[program] for program in machine.facts["missing"]}
    if "cc" in needed and not machine.fact("compiler"):
        missing["cc"] = needed["cc"]
    if "cc" in needed and not machine.fact("macros"):
        missing["the C library's headers"] = "libc6-dev"
    if missing:
        packages = " ".join(dict.fromkeys(missing.values()))
        raise BoardUnusableError(
            f"it lacks {', '.join(missing)}. On the board, run `sudo apt install {packages}`"
        )


def check_likeness(machine: Machine) -> None:
    """Whether its C library is recent enough shows when the copy is first started."""
    ours = f"{8 * struct.calcsize('P')}-bit {platform.machine()}"
    theirs = f"{machine.fact('bits')}-bit {machine.fact('architecture')}"
    if ours == theirs and (platform.libc_ver()[0] == "glibc") != bool(machine.fact("libc")):
        ours, theirs = platform.libc_ver()[0] or "another C library", "another C library"
    elif ours == theirs:
        return
    raise BoardUnusableError(
        f'build = "copy" makes programs for {ours}, and it has {theirs}. Set build = "there", '
        "or name a cross-compiler as `compiler`"
    )


def survey(login: Login, *, builds: bool) -> Machine:
    """Raises BoardUnusableError if it lacks what running takes, or building."""
    needed = _TO_RUN | (_TO_BUILD if builds else {})
    with login.running("asking what it is", "survey", *needed) as shell:
        machine = Machine(read_facts(shell.read_to_the_end(_SURVEY_SECONDS).splitlines()))
    if machine.fact("system") != "Linux":
        raise BoardUnusableError(f"it runs {machine.fact('system')}, and the agent needs Linux")
    if not machine.cache.is_absolute():
        raise BoardUnusableError(f"its cache, {machine.cache}, must be an absolute path")
    _check_tools(machine, needed)
    return machine
