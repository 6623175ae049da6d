"""Writing a rig file for the user to carry on with."""

import json
from collections.abc import Mapping, Sequence


def _toml(value: object) -> str:
    # JSON's strings, numbers and lists are TOML too.
    return json.dumps(value, ensure_ascii=False)


def rig_text(heading: str, boards: Mapping[str, Mapping[str, object]]) -> str:
    lines = [f"# {heading}"]
    for name, board in boards.items():
        is_bare = name.isascii() and name.replace("-", "").replace("_", "").isalnum()
        lines += ["", f"[boards.{name if is_bare else _toml(name)}]"]
        lines += [f"{key} = {_toml(value)}" for key, value in board.items()]
    return "\n".join(lines) + "\n"


def server_advice(addresses: Sequence[str]) -> str:
    """Commented out, so that nothing listens beyond loopback until the user says so."""
    lines = ["", "[server]", "# Uncomment this machine's address on the boards' network."]
    lines += [f"# bind = {_toml(address)}" for address in addresses or ["192.0.2.10"]]
    return "\n".join(lines) + "\n"
