"""A token on one of a rig's boards, for the commands of `qrig token`."""

import contextlib
import logging
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from qrig.boards.rv32.storage_file import StorageFile
from qrig.build import tools
from qrig.campaign.rig_file import load_rig
from qrig.core.contents import ImageContents
from qrig.core.errors import InputError
from qrig.device.target import BoardSettings
from qrig.runner.setup import tools_for
from qrig.workloads.token import algorithms as tokens
from qrig.workloads.token import webeid
from qrig.workloads.token.apdus import Sealing
from qrig.workloads.token.card import ADMIN, OWNER, Card, Role, State

DEFAULT_STORAGE = "token.bin"
_ZEPHYR_STORAGE = "token"
_log = logging.getLogger(__name__)

# Asks for a role's code. The flag says that it is a new one.
AskCode = Callable[[Role, bool], bytes]


def _retire(old: webeid.TokenCertificate, authority: webeid.Authority, pki: Path) -> None:
    with authority.register(pki) as register:
        register.revoke(old)
    if not authority.has_issued(old):
        _log.warning(
            "The old certificate of %s is from another CA. Revoke it in that CA's folder too.",
            old.name,
        )


@dataclass(frozen=True)
class Token:
    card: Card
    ask: AskCode
    file: str | None  # where it is kept, unless that is the board's flash

    def _ready_state(self) -> State:
        if not (state := self.card.state()).is_initialised:
            raise InputError("the token is not initialised. Run `qrig token init`.")
        return state

    def initialise(self, *, erase: bool) -> None:
        is_guarded = self.card.guards_erasing()
        if is_guarded is not None and not erase:
            raise InputError("there is a token here already. --erase destroys it and its key.")
        current = self.ask(ADMIN, False) if is_guarded else None
        admin, pin = self.ask(ADMIN, True), self.ask(OWNER, True)
        if current:
            self.card.unlock(ADMIN, current)
        if is_guarded is not None:
            self.card.erase()
        self.card.initialise(admin, pin)

    def issue(
        self, pki: Path, name: str, days: int, algorithm: str | None, *, new_key: bool
    ) -> bytes:
        """Certifies the token's key, which it makes first if it has none. The certificate
        that it had is revoked."""
        state = self._ready_state()
        held = state.algorithm
        if held and algorithm not in (None, held) and not new_key:
            raise InputError(
                f"the token has a key for {held}. --new-key destroys it and makes another."
            )
        chosen = algorithm or held or next(iter(tokens.ALGORITHMS))
        admin = self.ask(ADMIN, False)
        authority = webeid.Authority.open_or_create(pki)
        self.card.unlock(ADMIN, admin)
        old = None
        # One that cannot be read logs nobody in.
        with contextlib.suppress(webeid.LoginRefusedError):
            if state.has_certificate:
                old = webeid.read_certificate(self.card.certificate())
        # A register that cannot be kept must stop this before the old key is gone.
        with authority.register(pki):
            pass
        public_key = self.card.generate(chosen) if new_key or not held else self.card.public_key()
        try:
            certificate = authority.issue(chosen, public_key, name, days)
            with authority.register(pki) as register:
                register.record(webeid.read_certificate(certificate))
            self.card.store_certificate(certificate)
        except BaseException:
            if old and new_key:
                _retire(old, authority, pki)
            raise
        if old:
            _retire(old, authority, pki)
        return certificate

    def change_code(self, role: Role) -> None:
        self._ready_state()
        self.card.change_code(role, self.ask(role, False), self.ask(role, True))

    def unblock(self) -> None:
        self._ready_state()
        self.card.unblock(self.ask(ADMIN, False), self.ask(OWNER, True))

    def authenticate(self, origin: str, challenge: Callable[[], str]) -> str:
        """The challenge is fetched after the PIN is typed, so that it does not expire meanwhile."""
        state = self._ready_state()
        if not (state.algorithm and state.has_certificate):
            raise InputError("the token has no certificate. Run `qrig token issue`.")
        certificate, pin = self.card.certificate(), self.ask(OWNER, False)
        value = webeid.signed_value(state.algorithm, origin, challenge())
        self.card.unlock(OWNER, pin)
        return webeid.format_token(certificate, state.algorithm, self.card.sign(value))


def _chosen_board(rig: Path | None, name: str | None) -> tuple[str, BoardSettings]:
    loaded = load_rig(rig).select([name] if name else [] if rig else ["host"])
    if len(loaded.boards) > 1:
        raise InputError(f"--board: choose one of {', '.join(loaded.boards)}.")
    tools.require(tools_for(loaded))
    return next(iter(loaded.boards.items()))


def _storage_of(board: BoardSettings, given: str | None, *, may_be_new: bool) -> str:
    if board.kind.has_flash:
        if board.kind.emulated:
            raise InputError(
                f"a {board.target} board's flash lasts for one boot, so it would lose the token. "
                "Use an rv32 board, which keeps it in a file."
            )
        if given:
            raise InputError("--storage: this board keeps the token in its own flash.")
        return _ZEPHYR_STORAGE
    if board.kind.is_remote:
        return given or DEFAULT_STORAGE
    # A link's target is what gets replaced.
    path = Path(given or DEFAULT_STORAGE).expanduser().resolve()
    if not (may_be_new or path.exists()):
        raise InputError(f"there is no token at {path}. Run `qrig token init`, or give --storage.")
    # The firmware would refuse the same files, but cannot say why.
    StorageFile(path).close()
    return str(path)


def _sealing_for(board: BoardSettings) -> Sealing:
    # A board whose pool is not seeded cannot take a seal, and must still unlock on a cable.
    choices = {"private": Sealing.NEVER, "cable": Sealing.IF_ABLE, "network": Sealing.ALWAYS}
    return choices[board.kind.console(board)]


@contextlib.contextmanager
def open_token(
    rig: Path | None,
    name: str | None,
    storage: str | None,
    ask: AskCode,
    *,
    may_be_new: bool = False,
) -> Iterator[Token]:
    """Builds the firmware, and flashes it if the board runs another."""
    name, board = _chosen_board(rig, name)
    where = _storage_of(board, storage, may_be_new=may_be_new)
    board.kind.survey(board)
    image = board.firmware(ImageContents("fast", application=tokens.APPLICATION))
    image.build()
    with (
        tempfile.TemporaryFile(buffering=0) as log,
        board.kind.attach(name, board, log) as device,
        device.boot(image) as agent,
    ):
        yield Token(
            Card(agent, where, _sealing_for(board)), ask, None if board.kind.has_flash else where
        )
