"""The files by which a user's browsers find the host."""

import json
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import platformdirs

from qrig.core.errors import InputError
from qrig.services.pki import replace

_NAME, _FILE = "eu.webeid", "eu.webeid.json"
_DESCRIPTION = "qrig's token, for Web eID"
_CHROME_IDS = ("gnmckgbandlkacikdndelhfghdejfido", "ncibgoaomkmdpilpocfeponihegamlic")
_FIREFOX_ID = "{e68418bc-f2b0-4459-a9ea-3e72b6751b07}"


class _Places(NamedTuple):
    own: Path
    system: tuple[str, ...]  # whose manifests the user's own would hide


def _places() -> dict[str, _Places]:
    config, hosts = platformdirs.user_config_path(), "native-messaging-hosts"
    own = f"NativeMessagingHosts/{_FILE}"
    return {
        "chromium": _Places(config / "chromium" / own, (f"/etc/chromium/{hosts}",)),
        "chrome": _Places(config / "google-chrome" / own, (f"/etc/opt/chrome/{hosts}",)),
        "firefox": _Places(
            Path.home() / ".mozilla" / hosts / _FILE,
            (f"/usr/lib/mozilla/{hosts}", f"/usr/lib64/mozilla/{hosts}"),
        ),
    }


def _chosen(browsers: Sequence[str]) -> dict[str, _Places]:
    places, wanted = _places(), [name.lower() for name in browsers]
    if unknown := set(wanted) - places.keys():
        raise InputError(f"--browser: {min(unknown)!r} is not one of {', '.join(places)}.")
    return {name: places[name] for name in wanted or places}


def _launcher(browser: str) -> Path:
    """A manifest names a program, and can give it no options."""
    return platformdirs.user_data_path("qrig") / f"web-eid-host-{browser}"


def _set_aside(manifest: Path) -> Path:
    return manifest.with_suffix(".before-qrig")


def _is_ours(manifest: Path) -> bool:
    try:
        return bool(json.loads(manifest.read_bytes())["description"] == _DESCRIPTION)
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _manifest(browser: str, extensions: Sequence[str]) -> bytes:
    fields: dict[str, object] = {"name": _NAME, "description": _DESCRIPTION, "type": "stdio"}
    fields["path"] = str(_launcher(browser))
    if browser == "firefox":
        fields["allowed_extensions"] = [_FIREFOX_ID]
    else:
        ids = (*_CHROME_IDS, *extensions)
        fields["allowed_origins"] = [f"chrome-extension://{each}/" for each in ids]
    return json.dumps(fields, indent=2).encode()


def _check_nothing_is_lost(places: _Places, *, force: bool) -> None:
    if _is_ours(places.own):
        return
    if places.own.exists() and _set_aside(places.own).exists():
        raise InputError(f"both {places.own} and {_set_aside(places.own)} exist. Move one.")
    for other in (places.own, *(Path(folder, _FILE) for folder in places.system)):
        if other.exists() and not force:
            raise InputError(
                f"{other} is another program's. With --force this token takes its place, "
                "until --uninstall."
            )


def install(
    browsers: Sequence[str], options: Sequence[str], extensions: Sequence[str], *, force: bool
) -> list[Path]:
    """`options` are for `qrig token host`."""
    if not all(re.fullmatch("[a-p]{32}", each) for each in extensions):
        raise InputError("--extension: an id is 32 letters from a to p.")
    chosen = _chosen(browsers)
    for places in chosen.values():
        _check_nothing_is_lost(places, force=force)
    # With -P, nothing is imported from the folder that the browser starts it in.
    command = shlex.join([sys.executable, "-P", "-m", "qrig", "token", "host", *options])
    try:
        for browser, (manifest, _) in chosen.items():
            for folder in (_launcher(browser).parent, manifest.parent):
                folder.mkdir(parents=True, exist_ok=True)
            script = f"#!/bin/sh\nexec {command}\n".encode(errors="surrogateescape")
            replace(_launcher(browser), script, 0o700)
            if manifest.exists() and not _is_ours(manifest):
                manifest.rename(_set_aside(manifest))
            replace(manifest, _manifest(browser, extensions))
    except OSError as error:
        raise InputError(f"cannot write {error.filename}: {error.strerror}") from error
    return [places.own for places in chosen.values()]


def uninstall(browsers: Sequence[str]) -> list[Path]:
    ours = {name: each.own for name, each in _chosen(browsers).items() if _is_ours(each.own)}
    try:
        for browser, manifest in ours.items():
            manifest.unlink()
            _launcher(browser).unlink(missing_ok=True)
            if _set_aside(manifest).exists():
                _set_aside(manifest).rename(manifest)
    except OSError as error:
        raise InputError(f"cannot remove {error.filename}: {error.strerror}") from error
    return list(ours.values())
