"""A benchmark's blocks during one boot. Whatever its code does is a sample, and no fault."""

import time
from collections import deque

from qrig.campaign.plan import Block
from qrig.core.cell import Cell
from qrig.core.statuses import ABSENCES, CHECK_DOES_NOT_FIT, DOES_NOT_FIT
from qrig.device.faults import BoardFaultError
from qrig.runner import bursts, replies
from qrig.runner.bursts import STACK_OVERFLOW, Pacer
from qrig.runner.sampler import Booted, Sampler, failure, with_time_lost
from qrig.store.samples import Sample
from qrig.workloads.benchmark.planner import BenchmarkPlanner

_WARMUPS = 2
_CAUSES = {
    "set-up-failed": "{step} failed while making the inputs",
    "operation-failed": "{step} reported a failure",
    "wrong-result": "the result failed its check, in {step}",
    "exited": "{step} called exit",
}


class BenchmarkSampler(Sampler):
    def __init__(self, booted: Booted, sizes: Sample) -> None:
        super().__init__(booted)
        self._sizes = sizes
        bursts.open_marker(self.agent, self.board)

    def _without_room(self, cell: Cell, step: str | None, lack: str) -> Sample:
        if step == "keys":
            return {"status": DOES_NOT_FIT, "error": f"its keys and output {lack}"}
        if step in (None, "benchmark_run", cell.op):
            return {"status": DOES_NOT_FIT, "error": f"it {lack}"}
        cause = f"preparing or checking it takes {step}, which {lack}"
        return {"status": CHECK_DOES_NOT_FIT, "error": cause}

    def _after_fault(self, cell: Cell, fault: BoardFaultError) -> Sample:
        """Raises the fault again if it is the link's or the board's."""
        if bursts.is_overflow(fault):
            return self._without_room(cell, None, "overflows the stack")
        if fault.status == "no-answer":
            seconds = self.booted.campaign.timeout_s
            return {
                "status": "timeout",
                "error": f"it hung, or needs more than timeout_s, {seconds:g} s",
            }
        if fault.status != "crash":
            raise fault
        return failure(fault)

    def _burst(self, cell: Cell, pacer: Pacer, left: int) -> Sample:
        began, count = time.monotonic(), pacer.burst(left, longest_lead_in_s=0.1)
        arguments = {"op": cell.op} if cell.op else {"size": cell.size or 0}
        seconds = self.booted.campaign.timeout_s + 2 * pacer.seconds_for(count)
        try:
            reply = self.agent.ask(cell.trial, arguments | {"burst": count}, seconds)
        except BoardFaultError as fault:
            self.needs_restart = True
            return with_time_lost(self._after_fault(cell, fault), began)
        step = reply.pop("step", None)
        result = replies.columns(cell, reply, self.board.kind.cost)
        # A sample that stopped halfway has left its memory in doubt, or leaked some.
        self.needs_restart = reply["status"] not in ("ok", "wrong-result")
        if reply["status"] in ("out-of-memory", STACK_OVERFLOW):
            result = self._without_room(cell, step, bursts.lack(reply["status"], self.board))
        elif excess := bursts.stack_excess(self.board, result.get("stack_peak")):
            result = self._without_room(cell, None, excess)
        elif reply["status"] != "ok":
            result["error"] = replies.cause_of(reply["status"], {"step": str(step)}, _CAUSES)
        else:
            pacer.note(count, time.monotonic() - began, result.get("mean_time_us"))
            if self.board.kind.capabilities.is_bare_metal:
                result.setdefault("heap_needed", 0)  # the reply leaves a zero out
            result |= self._sizes | ({"operations": count} if self.is_timed else {})
        return with_time_lost(result, began)

    def run_block(self, block: Block, iterations: deque[int]) -> None:
        pacer = Pacer(self.booted.campaign.planner(BenchmarkPlanner), is_timed=self.is_timed)
        warmups = _WARMUPS if self.is_timed else 0
        self.agent.tell("begin")
        for number in range(-warmups, len(iterations)):
            if number == 0:
                pacer.start()
            began = time.monotonic()
            try:
                result = self._burst(block.cell, pacer, len(iterations))
            except BoardFaultError as fault:
                self.keep(block, iterations, with_time_lost(failure(fault), began))
                raise
            self.answered += 1
            if number < 0 and result["status"] == "ok":
                self.keep_warmup(block, warmups + number, result)
                continue
            # What fails at the first call would only fail again, and each hang takes its time.
            is_hopeless = self.needs_restart and number == -warmups
            is_last = is_hopeless or result["status"] in ABSENCES or pacer.is_over
            self.keep(block, iterations, result, is_last=is_last)
            if self.needs_restart:
                return
            if not iterations:
                break
        self.agent.tell("close")
