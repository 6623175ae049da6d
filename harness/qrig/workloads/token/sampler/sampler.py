"""Running blocks of the token trial during one boot."""

import time
from collections import deque

from qrig.campaign.plan import Block
from qrig.campaign.rig_file import Board
from qrig.core.contents import Contents
from qrig.core.errors import QrigError
from qrig.device.agent import Agent
from qrig.device.faults import BoardFaultError, BoardUnusableError
from qrig.store.samples import Sample
from qrig.workloads.entropy.sampler.sampler import Recorder, stamped
from qrig.workloads.primitives import algorithms as primitives
from qrig.workloads.token import apdus, webeid
from qrig.workloads.token.apdus import CardError, Sealing
from qrig.workloads.token.card import Card, StorageRefusedError
from qrig.workloads.token.sampler.operations import Operations, WrongResultError
from qrig.workloads.token.sampler.site import Site

_HTTP_SECONDS = 60
_VERBS = {"keygen": "generating the key", "sign": "signing"}


def _failure(error: QrigError, op: str, in_progress: str) -> Sample:
    if isinstance(error, BoardFaultError):
        return {"status": error.status, "error": str(error)}
    if isinstance(error, CardError) and error.word == apdus.NO_ROOM:
        is_own = op == in_progress or (op, in_progress) == ("login", "sign")
        status = primitives.DOES_NOT_FIT if is_own else primitives.CHECK_DOES_NOT_FIT
        return {"status": status, "error": f"{_VERBS[in_progress]} exhausts the heap"}
    statuses = {
        CardError: "token-refused",
        WrongResultError: "wrong-result",
        webeid.LoginRefusedError: "login-refused",
    }
    return {"status": statuses.get(type(error), "network-error"), "error": str(error)}


class TokenSampler:
    needs_restart = False

    def __init__(
        self,
        agent: Agent,
        board: Board,
        site: Site,
        storage: str,
        record: Recorder,
        *,
        boot: int,
        image: Contents,
    ) -> None:
        self._site, self._record, self._boot, self._image = site, record, boot, image
        self._is_timed = board.kind.cost == "time_us"
        self.answered = 0
        try:
            # Its codes are public, and sealing them would add to a login's time.
            self._card = Card(agent, storage, Sealing.NEVER)
        except StorageRefusedError as error:
            raise BoardUnusableError(str(error).rstrip(".")) from None

    def run_block(self, block: Block, iterations: deque[int]) -> None:
        """Takes each iteration off the queue as it is attempted or waived."""
        with webeid.Browser(self._site.service.url, _HTTP_SECONDS) as browser:
            algorithm, op = str(block.cell.algorithm), str(block.cell.op)
            operations = Operations(
                self._card, algorithm, self._site, browser, is_timed=self._is_timed
            )
            is_ready = False
            while iterations:
                began, fault = time.monotonic(), None
                try:
                    if not is_ready:
                        self._prepare(block, operations)
                        is_ready, began = True, time.monotonic()
                    result = getattr(operations, op)()
                except QrigError as error:
                    fault = error if isinstance(error, BoardFaultError) else None
                    result = _failure(error, op, operations.in_progress)
                    result["failed_after_us"] = round((time.monotonic() - began) * 1e6)
                self._keep(block, iterations, result)
                if fault:
                    raise fault
                if result["status"] != "ok":
                    self._site.service.check()
                self.answered += 1

    def _prepare(self, block: Block, operations: Operations) -> None:
        operations.start_afresh(with_key=block.cell.op != "keygen")
        if self._is_timed:
            result = getattr(operations, str(block.cell.op))()
            self._record(block.cell, [stamped(block, self._boot, 0, self._image, result)], True)

    def _keep(self, block: Block, iterations: deque[int], result: Sample) -> None:
        sample = stamped(block, self._boot, iterations.popleft(), self._image, result)
        if result["status"] in primitives.ABSENCES and iterations:
            sample["skipped"] = len(iterations)
            iterations.clear()
        self._record(block.cell, [sample], False)
