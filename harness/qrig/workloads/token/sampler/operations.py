"""One sample of each of the token's operations. Every result is checked outside its span."""

import secrets
import time
from collections.abc import Callable
from typing import TypeVar

from qrig.core.errors import QrigError
from qrig.store.samples import Sample
from qrig.workloads.token import algorithms as tokens
from qrig.workloads.token import webeid
from qrig.workloads.token.apdus import Cost
from qrig.workloads.token.card import ADMIN, OWNER, Card
from qrig.workloads.token.sampler.site import Site

# The campaign's token protects nothing, and the next run must be able to erase it.
_ADMIN_CODE, _PIN = b"benchmark only", b"123456"
_NAME = "Benchmark token"
_Result = TypeVar("_Result")


class WrongResultError(QrigError):
    pass


class Operations:
    def __init__(
        self, card: Card, algorithm: str, site: Site, browser: webeid.Browser, *, is_timed: bool
    ) -> None:
        self._card, self._algorithm, self._site, self._browser = card, algorithm, site, browser
        self._is_timed = is_timed
        self._public_key = self._certificate = b""
        self.in_progress = "keygen"  # the operation that the board was last given

    def start_afresh(self, *, with_key: bool) -> None:
        card = self._card
        if card.guards_erasing():
            card.unlock(ADMIN, _ADMIN_CODE)
        card.erase()
        card.initialise(_ADMIN_CODE, _PIN)
        if with_key:
            card.unlock(ADMIN, _ADMIN_CODE)
            self.in_progress = "keygen"
            self._public_key = (
                card.begin_generating(self._algorithm, tried=False) + card.link.rest()
            )
            authority = self._site.authorities[self._algorithm]
            self._certificate = authority.issue(self._algorithm, self._public_key, _NAME)
            card.store_certificate(self._certificate)

    def _costed(self, action: Callable[[], _Result]) -> tuple[_Result, Cost, float]:
        """With the board's cost, and the microseconds by our clock."""
        self._card.link.take_cost()
        began = time.perf_counter_ns()
        result = action()
        elapsed_ns = time.perf_counter_ns() - began
        return result, self._card.link.take_cost(), elapsed_ns / 1000

    def _columns(self, cost: Cost, wall_us: float | None = None) -> Sample:
        sample: Sample = {"status": "ok", **cost.peaks}
        sample |= {key: cost.totals[key] for key in ("apdus", "tx_bytes", "rx_bytes")}
        board_us = cost.totals["time_ns"] / 1000
        if not self._is_timed:
            sample["instructions"] = cost.totals["instructions"]
        elif wall_us is None:
            sample["time_us"] = board_us
        else:
            sample |= {"time_us": round(wall_us, 3), "board_us": board_us}
        sample["public_key_bytes"] = len(self._public_key)
        sample["secret_key_bytes"] = tokens.ALGORITHMS[self._algorithm].secret_key_bytes
        return sample | ({"certificate_bytes": len(self._certificate)} if self._certificate else {})

    def _any_value(self) -> bytes:
        return webeid.signed_value(self._algorithm, self._browser.origin, secrets.token_hex())

    def _unlock(self) -> None:
        self._card.unlock(OWNER, _PIN)

    def _begin_signing(self, value: bytes) -> bytes:
        self.in_progress = "sign"
        return self._card.begin_signing(value)

    def _check(self, value: bytes, signature: bytes) -> None:
        if not webeid.verify_signature(self._algorithm, self._public_key, value, signature):
            raise WrongResultError("the token's signature does not verify")

    def _sign_and_check(self) -> None:
        value = self._any_value()
        self._check(value, self._begin_signing(value) + self._card.link.rest())

    def keygen(self) -> Sample:
        self._card.unlock(ADMIN, _ADMIN_CODE)
        self.in_progress = "keygen"
        start, cost, _ = self._costed(
            lambda: self._card.begin_generating(self._algorithm, tried=False)
        )
        self._public_key = start + self._card.link.rest()
        self._unlock()
        self._sign_and_check()
        return self._columns(cost)

    def unlock(self) -> Sample:
        _, cost, _ = self._costed(self._unlock)
        # The storage key is right only if the signing key can be used.
        self._sign_and_check()
        return self._columns(cost)

    def sign(self) -> Sample:
        value = self._any_value()
        self._unlock()
        start, cost, _ = self._costed(lambda: self._begin_signing(value))
        self._check(value, signature := start + self._card.link.rest())
        return self._columns(cost) | {"signature_bytes": len(signature)}

    def transfer(self) -> Sample:
        value = self._any_value()
        self._unlock()
        start = self._begin_signing(value)
        (rest, certificate), cost, wall_us = self._costed(
            lambda: (self._card.link.rest(), self._card.certificate())
        )
        self._check(value, start + rest)
        if certificate != self._certificate:
            raise WrongResultError("the token gave back another certificate")
        return self._columns(cost, wall_us) | {"signature_bytes": len(start + rest)}

    def login(self) -> Sample:
        card, browser, times = self._card, self._browser, [time.perf_counter_ns()]

        def step(result: _Result) -> _Result:
            times.append(time.perf_counter_ns())
            return result

        browser.forget()
        card.link.take_cost()
        times[0] = time.perf_counter_ns()
        value = step(webeid.signed_value(self._algorithm, browser.origin, browser.challenge()))
        certificate = step(card.certificate())
        self._unlock()
        step(None)
        start = step(self._begin_signing(value))
        signature = step(start + card.link.rest())
        token = webeid.format_token(certificate, self._algorithm, signature)
        if step(browser.log_in(token)) != _NAME:
            raise WrongResultError("the service logged in somebody else")

        sample = self._columns(card.link.take_cost(), (times[-1] - times[0]) / 1000)
        sample |= {"signature_bytes": len(signature), "token_bytes": len(token.encode())}
        spans = zip(tokens.STEP_METRICS, times, times[1:], strict=False) if self._is_timed else ()
        return sample | {metric: (end - began) / 1000 for metric, began, end in spans}
