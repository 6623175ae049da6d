"""Running blocks of primitives during one boot."""

import time
from collections import deque

from qrig.campaign.plan import Block
from qrig.core.cell import Cell
from qrig.device.faults import BoardFaultError
from qrig.runner import bursts, replies
from qrig.runner.bursts import STACK_OVERFLOW, Pacer
from qrig.runner.sampler import Booted, Sampler, failure, with_time_lost
from qrig.store.samples import Sample
from qrig.workloads.primitives.planner import PrimitivesPlanner
from qrig.workloads.primitives.sampler import absences, checks
from qrig.workloads.primitives.sampler.bench import Bench, History, StoppedError
from qrig.workloads.primitives.trials import INPUTS, LEAKAGE

# Beyond this a cold start is lost in the operation's own time, and a warm-up is costly.
_SLOW_SECONDS = 1
_QUICK_SECONDS = 0.1
_RESULT_BYTES = 6


class PrimitiveSampler(Sampler):
    def __init__(self, booted: Booted, seen: History) -> None:
        super().__init__(booted)
        self._planner, self._seen = booted.campaign.planner(PrimitivesPlanner), seen
        bursts.open_marker(self.agent, self.board)

    def run_block(self, block: Block, iterations: deque[int]) -> None:
        cell = block.cell
        limit_s = self._planner.operation_timeout_s
        bench = Bench(self.agent, cell.algorithm, cell.implementation, self._seen, limit_s)
        began = time.monotonic()
        try:
            self._sample(bench, cell.op, block, iterations)
        except BoardFaultError as fault:
            if not iterations:
                raise  # while closing a block that is complete
            if not bursts.is_overflow(fault) or not bench.op_in_progress:
                self.keep(block, iterations, with_time_lost(failure(fault), bench.busy_since))
                raise
            self.needs_restart = True  # the overflow has left its memory in doubt
            stop = StoppedError(STACK_OVERFLOW, bench.op_in_progress)
            self._stop(block, iterations, stop, began)
        except StoppedError as stop:
            self.needs_restart = bench.has_overflowed
            self._stop(block, iterations, stop, began)

    def _stop(self, block: Block, iterations: deque[int], stop: StoppedError, began: float) -> None:
        """The rest of the block would end the same way."""
        cell = block.cell
        if stop.status == STACK_OVERFLOW:
            self._seen.checks[cell.algorithm, cell.op] = stop
        result = absences.explained(stop, self.board, cell.op)
        self.keep(block, iterations, with_time_lost(result, began), is_last=True)
        self.answered += 1

    def _checked(self, bench: Bench, op: str) -> str:
        key = bench.algorithm, op
        if key not in self._seen.checks:
            try:
                bench.choose()
                verdict: str | StoppedError = checks.check(bench, op)
            except StoppedError as stop:
                verdict = stop
            ops = [op] if checks.depends_on_op(bench) else bench.primitive.ops
            self._seen.checks |= {(bench.algorithm, each): verdict for each in ops}
        if isinstance(verdict := self._seen.checks[key], StoppedError):
            raise verdict
        return verdict

    def _warmups(self, bench: Bench, trial: str, op: str) -> int:
        if not self.is_timed:
            # The first to raise the heap's peak runs a few more instructions, as a leak would.
            return 1 if trial == LEAKAGE.name else 0
        is_slow = self._seen.slowest_s.get((bench.algorithm, trial, op), 0) > _SLOW_SECONDS
        return 0 if is_slow else 2

    def _sample(self, bench: Bench, op: str, block: Block, iterations: deque[int]) -> None:
        against = self._checked(bench, op)
        checks.prepare(bench, op)
        pacer = Pacer(self._planner, is_timed=self.is_timed)
        take = self._batch if block.cell.trial == LEAKAGE.name else self._burst
        for warmup in range(self._warmups(bench, block.cell.trial, op)):
            began = time.monotonic()
            *_, result = take(bench, block.cell, pacer, 1)
            self.keep_warmup(block, warmup, result)
            if time.monotonic() - began > _QUICK_SECONDS:
                break
        pacer.start()
        while iterations:
            results = take(bench, block.cell, pacer, len(iterations))
            for result in results if against else ():
                result["checked_against"] = against
            self.keep(block, iterations, *results, is_last=pacer.is_over)
            self.answered += 1
        self.agent.tell("close")

    def _ask(self, bench: Bench, cell: Cell, count: int, /, **arguments: object) -> dict[str, str]:
        reply = bench.compute(cell.trial, cell.op, count, arguments)
        helper = reply.pop("helper", None)
        if reply["status"] in absences.STOPS:
            raise StoppedError(reply["status"], helper or cell.op)
        return reply

    def _columns(self, cell: Cell, reply: dict[str, str], began: float) -> Sample:
        return with_time_lost(replies.columns(cell, reply, self.board.kind.cost), began)

    def _burst(self, bench: Bench, cell: Cell, pacer: Pacer, left: int) -> list[Sample]:
        began, burst = time.monotonic(), pacer.burst(left)
        result = self._columns(cell, self._ask(bench, cell, burst, op=cell.op, burst=burst), began)
        if excess := bursts.stack_excess(self.board, result.get("stack_peak")):
            raise StoppedError(STACK_OVERFLOW, cell.op, excess)
        if result["status"] == "ok" and self.is_timed:
            pacer.note(burst, time.monotonic() - began, result["mean_time_us"])
            result["operations"] = burst
        return [result]

    def _batch(self, bench: Bench, cell: Cell, pacer: Pacer, left: int) -> list[Sample]:
        began, count = time.monotonic(), pacer.batch(left)
        reply = self._ask(bench, cell, count, count=count)
        pacer.note(count, time.monotonic() - began)
        packed, results = bytes.fromhex(reply.pop("results", "")), []
        for start in range(0, len(packed), _RESULT_BYTES):
            cost, kind = divmod(int.from_bytes(packed[start : start + _RESULT_BYTES]), 2)
            value = cost / 1000 if self.is_timed else cost
            results.append({"status": "ok", "input": INPUTS[kind], self.board.kind.cost: value})
        return results if reply["status"] == "ok" else [*results, self._columns(cell, reply, began)]
