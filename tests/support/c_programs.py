"""Test programs from tests/c, linked against the same library as the host board."""

import subprocess
from pathlib import Path

from qrig.build import sources
from qrig.core.paths import TARGETS
from qrig.device.target import targets

C_FOLDER = Path(__file__).parent.parent / "c"
_STRICT = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-g", "-Os"]
_SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-no-pie"]
_SETTINGS = [
    "-DWOLFSSL_USER_SETTINGS",
    '-DQR_SETTINGS="wolfssl_settings.h"',
    f"-I{TARGETS / 'config'}",
]
# What it takes to compile against the entropy client, but for a profile and the libraries' folders.
CLIENT_OPTIONS = [
    *_SETTINGS,
    "-D_POSIX_C_SOURCE=200809L",
    *(f"-I{TARGETS / 'entropy' / each}" for each in ("", "include", "protocol", "glue/include")),
]
RUNTIME_OPTIONS = [f"-I{TARGETS / 'runtime' / each}" for each in ("", "include", "common", "arena")]


def _cc(*arguments):
    subprocess.run(
        ["cc", *_STRICT, *_SANITIZE, *RUNTIME_OPTIONS, *arguments], check=True, timeout=120
    )


def standalone(folder, name, *others):
    _cc(C_FOLDER / f"{name}.c", *(TARGETS / other for other in others), "-lm", "-o", folder / name)
    return folder / name


def with_core(folder, name, *, wrap=(), profile="fast", main=False):
    """`wrap` names the functions that the program stands in for. Without `main` it is an agent."""
    _cc(
        *("-c", C_FOLDER / f"{name}.c", "-o", folder / f"{name}.o"),
        *(*CLIENT_OPTIONS, f"-DQR_PROFILE_{profile.upper()}"),
        *("-isystem", sources.fetch(sources.WOLFSSL)),
        *("-isystem", sources.fetch(sources.LIBCOAP) / "include"),
    )
    _cc(
        *(folder / f"{name}.o", "-D_GNU_SOURCE", TARGETS / "ports/host/port.c"),
        TARGETS / "ports/host/instruments.c",
        *([] if main else [TARGETS / "ports/host/main.c"]),
        targets()["host"].image(profile).build().with_name("libqrig_firmware.a"),
        *("-Wl,--gc-sections,-z,now", "-pthread", "-o", folder / name),
        *(f"-Wl,--wrap={function}" for function in wrap),
    )
    return folder / name


def memory_holds(pid, needle):
    """Whether a child's writable memory holds these bytes. Skips the sanitizer's vast shadow."""
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            start, end = (int(address, 16) for address in line.split()[0].split("-"))
            if line.split()[1].startswith("rw") and end - start <= 32 << 20:
                memory.seek(start)
                if needle in memory.read(end - start):
                    return True
    return False


def with_application(folder, source, image, *ports, wrap=()):
    """Links a program to the library of a `host` image. `ports` are further files of that port."""
    _cc(
        *(source, *(TARGETS / "ports/host" / each for each in ("port.c", *ports))),
        *("-D_GNU_SOURCE", "-DQR_PROFILE_FAST", *_SETTINGS, f"-I{image.application.folder}"),
        *("-isystem", sources.fetch(sources.WOLFSSL)),
        image.build().with_name("libqrig_firmware.a"),
        *("-Wl,--gc-sections", "-pthread", "-o", folder / source.stem),
        *(f"-Wl,--wrap={function}" for function in wrap),
    )
    return folder / source.stem
