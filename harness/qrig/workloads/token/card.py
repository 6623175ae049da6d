"""The token's commands. targets/token/card.c is the other end."""

import os
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from qrig.core.errors import InputError
from qrig.device.agent import Agent
from qrig.workloads.token import algorithms as tokens
from qrig.workloads.token import apdus
from qrig.workloads.token.apdus import ApduLink, CardError, Sealing

_APPLICATION_ID = b"\xf0qrig\x01"
_STATE, _PUBLIC_KEY, _CERTIFICATE = 0x0100, 0x7F49, 0x7F21
_LONGEST_CODE, _LONGEST_NAME = 64, 340


class Role(NamedTuple):
    reference: int
    name: str
    shortest: int
    when_blocked: str

    def code(self, typed: str) -> bytes:
        """The same bytes, however the keyboard or the file spelt it."""
        code = unicodedata.normalize("NFKC", typed).strip().encode(errors="replace")
        if not self.shortest <= len(code) <= _LONGEST_CODE:
            raise InputError(f"the {self.name} must have {self.shortest} to {_LONGEST_CODE} bytes.")
        return code


OWNER = Role(0x81, "PIN", 4, "`qrig token pin --unblock` sets a new one")
ADMIN = Role(0x83, "administrator's code", 8, "`qrig token init --erase` starts the token again")


@dataclass(frozen=True)
class State:
    is_initialised: bool
    algorithm: str | None
    has_certificate: bool
    tries: dict[Role, int]


class StorageRefusedError(InputError):
    pass


class Card:
    def __init__(self, agent: Agent, storage: str, sealing: Sealing) -> None:
        """`storage` is a file, or on Zephyr a name in its settings."""
        if len(name := os.fsencode(storage)) > _LONGEST_NAME:
            raise InputError(
                f"the path of the token's storage is over {_LONGEST_NAME} bytes: {storage}"
            )
        status = agent.query("storage", name=name.hex())["status"]
        if status == "newer-storage":
            raise StorageRefusedError(f"the storage {storage} is from a newer qrig. Upgrade qrig.")
        if status != "ok":
            raise StorageRefusedError(
                f"the storage {storage} is damaged, in use, or somewhere that cannot be written."
            )
        self.link = ApduLink(agent, sealing)
        self.link.command(0xA4, 0x040C, _APPLICATION_ID)

    def state(self) -> State:
        version, number, pin, admin, has_certificate = self.link.command(0xCA, _STATE)
        names = (name for name, each in tokens.ALGORITHMS.items() if each.number == number)
        return State(
            bool(version), next(names, None), bool(has_certificate), {OWNER: pin, ADMIN: admin}
        )

    def guards_erasing(self) -> bool | None:
        """Whether erasing takes the administrator's code. None if there is nothing to erase."""
        try:
            state = self.state()
        except CardError as error:
            if error.word != apdus.STORAGE_FAILED:
                raise
            return False
        return state.tries[ADMIN] > 0 if state.is_initialised else None

    def _present(self, role: Role, instruction: int, parameters: int, data: bytes) -> None:
        __tracebackhide__ = True  # pytest would print the arguments
        try:
            self.link.command(instruction, parameters, data, secret=True)
        except CardError as error:
            blocked = f"the {role.name} is blocked. {role.when_blocked}."
            if error.word == apdus.BLOCKED:
                raise CardError(error.word, blocked) from None
            if error.word & ~0xF != apdus.WRONG_CODE:
                raise
            tries = error.word & 0xF
            left = (
                f"{tries} {'try is' if tries == 1 else 'tries are'} left."
                if tries
                else f"Now {blocked}"
            )
            raise CardError(error.word, f"wrong {role.name}. {left}") from None

    def initialise(self, admin: bytes, pin: bytes) -> None:
        self._present(ADMIN, 0x44, 0, bytes([len(admin)]) + admin + pin)

    def erase(self) -> None:
        self.link.command(0xE6, 0)

    def unlock(self, role: Role, code: bytes) -> None:
        self._present(role, 0x20, role.reference, code)

    def change_code(self, role: Role, old: bytes, new: bytes) -> None:
        self._present(role, 0x24, role.reference, bytes([len(old)]) + old + new)

    def unblock(self, admin: bytes, pin: bytes) -> None:
        self._present(ADMIN, 0x2C, OWNER.reference, bytes([len(admin)]) + admin + pin)

    def begin_generating(self, algorithm: str, *, tried: bool = True) -> bytes:
        """The first piece of the public key. The link has the rest. If `tried`, the key must make
        a signature before it replaces the old one."""
        data = bytes([0x80, 1, tokens.ALGORITHMS[algorithm].number])
        return self.link.begin(0x47, int(not tried), data)

    def generate(self, algorithm: str) -> bytes:
        return self.begin_generating(algorithm) + self.link.rest()

    def public_key(self) -> bytes:
        return self.link.command(0xCA, _PUBLIC_KEY)

    def certificate(self) -> bytes:
        return self.link.command(0xCA, _CERTIFICATE)

    def store_certificate(self, certificate: bytes) -> None:
        self.link.command(0xDA, _CERTIFICATE, certificate)

    def begin_signing(self, value: bytes) -> bytes:
        """The first piece of the signature. The link has the rest."""
        return self.link.begin(0x88, 0, value)

    def sign(self, value: bytes) -> bytes:
        return self.begin_signing(value) + self.link.rest()
