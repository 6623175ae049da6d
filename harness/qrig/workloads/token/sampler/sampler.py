"""Running blocks of the token trial during one boot."""

import time
from collections import deque

from qrig.campaign.plan import Block
from qrig.core.errors import QrigError
from qrig.core.statuses import ABSENCES, CHECK_DOES_NOT_FIT, DOES_NOT_FIT
from qrig.device.faults import BoardFaultError, BoardUnusableError
from qrig.runner.sampler import Booted, Sampler, failure, with_time_lost
from qrig.store.samples import Sample
from qrig.workloads.token import apdus, webeid
from qrig.workloads.token.apdus import CardError, Sealing
from qrig.workloads.token.card import Card, StorageRefusedError
from qrig.workloads.token.sampler.operations import Operations, WrongResultError
from qrig.workloads.token.sampler.site import Site

_HTTP_SECONDS = 60
_VERBS = {"keygen": "generating the key", "sign": "signing"}


def _failure(error: QrigError, op: str, in_progress: str) -> Sample:
    if isinstance(error, BoardFaultError):
        return failure(error)
    if isinstance(error, CardError) and error.word == apdus.NO_ROOM:
        is_own = op == in_progress or (op, in_progress) == ("login", "sign")
        status = DOES_NOT_FIT if is_own else CHECK_DOES_NOT_FIT
        return {"status": status, "error": f"{_VERBS[in_progress]} exhausts the heap"}
    statuses = {
        CardError: "token-refused",
        WrongResultError: "wrong-result",
        webeid.LoginRefusedError: "login-refused",
    }
    return {"status": statuses.get(type(error), "network-error"), "error": str(error)}


class TokenSampler(Sampler):
    def __init__(self, booted: Booted, site: Site, storage: str) -> None:
        super().__init__(booted)
        self._site = site
        try:
            # Its codes are public, and sealing them would add to a login's time.
            self._card = Card(self.agent, storage, Sealing.NEVER)
        except StorageRefusedError as error:
            raise BoardUnusableError(str(error).rstrip(".")) from None

    def run_block(self, block: Block, iterations: deque[int]) -> None:
        with webeid.Browser(self._site.service.url, _HTTP_SECONDS) as browser:
            algorithm, op = block.cell.algorithm, block.cell.op
            operations = Operations(
                self._card, algorithm, self._site, browser, is_timed=self.is_timed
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
                    result = with_time_lost(_failure(error, op, operations.in_progress), began)
                self.keep(block, iterations, result, is_last=result["status"] in ABSENCES)
                if fault:
                    raise fault
                if result["status"] != "ok":
                    self._site.service.check()
                self.answered += 1

    def _prepare(self, block: Block, operations: Operations) -> None:
        operations.start_afresh(with_key=block.cell.op != "keygen")
        if self.is_timed:
            self.keep_warmup(block, 0, getattr(operations, block.cell.op)())
