"""The setting of a libcoap-pqc-bench file, which only its name and its folder give."""

import re

from qrig.core.names import normalize
from qrig.tools.importing.source import Source

_NAME = re.compile(
    r"(?P<server>_rasp)?_conv_stats(?:_(?P<algorithms>.+?))??_n(?P<clients>\d{1,9})"
    r"(?:_s(?P<observe_seconds>\d+))?(?:_(?P<concurrency>background|parallel))?"
    r"_(?P<security>pki|psk|nosec)(?P<client_auth>_client-auth)?(?:_scenario(?P<scenario>[A-Z]))?"
    r"(?P<filtered>_filtered)?",
    re.IGNORECASE,
)
_CERTIFICATE = re.compile(
    r"(?:^|_)((?:RSA|EC|ECDSA|ED25519|DILITHIUM|FALCON|SPHINCS|ML[_-]?DSA|DEFAULT)(?![A-Z]).*)",
    re.IGNORECASE,
)
_SESSION_FOLDER = re.compile(r"(?:local|rasp)_\d{4}_(?P<network>[a-z-]+)_\w\w(?:-\d+)?")
# The tool's plots want the files of each of its networks in a folder such as bench-data-smarthome.
_NETWORK_FOLDERS = {
    normalize(f"bench-data-{network}"): network
    for network in ("fiducial", "smart-home", "smart-factory", "public-transport")
}


def _refuse_other_spans(source: Source, facts: dict[str, str]) -> None:
    if "mqttsn" in source.name.lower():
        raise source.refusal("these are MQTT-SN sessions, which no trial matches. Leave it out.")
    if facts.get("scenario", "A") not in "AC" or "observe_seconds" in facts:
        raise source.refusal(
            "in scenario B and with observers, a duration is mostly deliberate waiting, so it is "
            "no handshake's cost. Leave the file out, and import scenarios A and C."
        )


def _facts_in_name(name: str) -> dict[str, str]:
    if not (found := _NAME.search(name)):
        return {}
    facts = {key: value.lower() for key, value in found.groupdict().items() if value}
    facts["server"] = "Raspberry Pi" if found["server"] else "local"
    facts |= {key: "yes" for key in ("client_auth", "filtered") if found[key]}
    if found["scenario"]:
        facts["scenario"] = found["scenario"].upper()
    if facts.pop("algorithms", None):
        parts = _CERTIFICATE.split(found["algorithms"], maxsplit=1)
        facts |= {
            key: part
            for key, part in zip(("key_exchange", "certificate"), parts, strict=False)
            if part.upper() not in ("", "DEFAULT", "UNKNOWN_KEM")
        }
    return facts


def read_setting(source: Source) -> dict[str, str]:
    facts = _facts_in_name(source.name)
    _refuse_other_spans(source, facts)
    # The tool's own layout is SESSION/iter_N/FILE.
    for folder in reversed(source.path.resolve().parents[:2]):
        if (found := _SESSION_FOLDER.fullmatch(folder.name)) and found["network"] != "unknown":
            facts |= {"session": folder.name, "network": found["network"]}
        elif network := _NETWORK_FOLDERS.get(normalize(folder.name)):
            facts |= {"session": folder.name, "network": network}
    return facts
