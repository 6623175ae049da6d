"""Runs tests/c/secret_operations.c in Unicorn, and records every instruction and address."""

import ctypes
import subprocess
from dataclasses import dataclass

import numpy as np
import unicorn
from elftools.elf.elffile import ELFFile
from unicorn import riscv_const
from unicorn.unicorn_py3.unicorn import uclib

from qrig.build import elf
from qrig.tools.profiling.symbols import Symbols
from runtime import crypto_driver
from support import c_programs

FETCH, LOAD, STORE = 0, unicorn.UC_MEM_READ, unicorn.UC_MEM_WRITE
_KINDS = {FETCH: "instruction", LOAD: "load", STORE: "store"}
_EVENT = np.dtype([("address", "u4"), ("kind", "u2"), ("size", "u2")])
_MEMORY, _MEMORY_BYTES, _BUFFER_BYTES = 0x80000000, 0x400000, 4096
_MOST_EVENTS, _MOST_MICROSECONDS = 40_000_000, 120_000_000


class _Recorder(ctypes.Structure):
    _fields_ = (
        ("events", ctypes.c_void_p),
        *((name, ctypes.c_uint64) for name in ("capacity", "count", "begins", "ends", "is_on")),
    )


@dataclass(frozen=True)
class Run:
    events: np.ndarray
    result: bytes


class Tracer:
    def __init__(self, folder):
        program = crypto_driver.link_for_rv32(folder, "secret_operations")
        hooks = folder / "trace_hooks.so"
        command = ["cc", "-O2", "-shared", "-fPIC", c_programs.C_FOLDER / "trace_hooks.c"]
        subprocess.run([*command, "-o", hooks], check=True, timeout=120)
        self._hooks = ctypes.CDLL(hooks)
        self._name_at = Symbols(elf.functions(program)).name_at
        with program.open("rb") as file:
            image = ELFFile(file)
            symbols = image.get_section_by_name(".symtab").iter_symbols()
            self._addresses = {each.name: each["st_value"] for each in symbols}
            self._segments = [
                (each["p_vaddr"], each.data()) for each in image.iter_segments("PT_LOAD")
            ]

    def _machine(self):
        """In the state that the C library's start-up code leaves."""
        machine, at = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32), self._addresses
        machine.mem_map(_MEMORY, _MEMORY_BYTES)
        for address, data in self._segments:
            machine.mem_write(address, data)
        machine.reg_write(riscv_const.UC_RISCV_REG_SP, at["__stack"])
        machine.reg_write(riscv_const.UC_RISCV_REG_GP, at["__global_pointer$"])
        machine.reg_write(riscv_const.UC_RISCV_REG_TP, at["__tls_base"])
        return machine

    def _record(self, machine, recorder):
        # Unicorn's own `hook_add` would wrap each hook in a call to Python.
        for kinds, hook in [
            (unicorn.UC_HOOK_CODE, self._hooks.on_instruction),
            (unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, self._hooks.on_access),
        ]:
            handle = ctypes.byref(ctypes.c_size_t())
            # A range that ends before it begins means every address.
            assert not uclib.uc_hook_add(
                machine._uch, handle, kinds, hook, ctypes.byref(recorder), 1, 0
            )

    def run(self, operation, secret, public=b"", *, transform=None, on_entry=None):
        """`on_entry` maps a function's name to what is done to the machine on entering it."""
        machine, at = self._machine(), self._addresses
        for name, data in [("secret", secret), ("public", public)]:
            assert len(data) <= _BUFFER_BYTES
            if data and name in at:
                machine.mem_write(at[name], data)
            if f"{name}_length" in at:
                machine.mem_write(at[f"{name}_length"], len(data).to_bytes(4, "little"))
        if transform:
            machine.mem_write(at["transform"], at[transform].to_bytes(4, "little"))
        for name, act in (on_entry or {}).items():
            machine.hook_add(
                unicorn.UC_HOOK_CODE, lambda *given: given[-1](given[0]), act, at[name], at[name]
            )
        events = np.empty(_MOST_EVENTS, _EVENT)
        recorder = _Recorder(events.ctypes.data, len(events), 0, at["trace_begin"], at["trace_end"])
        self._record(machine, recorder)

        machine.reg_write(riscv_const.UC_RISCV_REG_RA, at["main"])
        machine.emu_start(at[f"op_{operation}"], at["main"], _MOST_MICROSECONDS)
        assert machine.reg_read(riscv_const.UC_RISCV_REG_PC) == at["main"], "it did not return"
        assert machine.reg_read(riscv_const.UC_RISCV_REG_A0) == 0, "the operation failed"
        assert 0 < recorder.count <= len(events), f"the trace has {recorder.count:,} events"
        return Run(events[: recorder.count], bytes(machine.mem_read(at["out"], _BUFFER_BYTES)))

    def functions_in(self, run):
        fetched = run.events["address"][run.events["kind"] == FETCH]
        seen = np.zeros(_MEMORY_BYTES, bool)
        seen[fetched - _MEMORY] = True
        return {self._name_at(_MEMORY + int(offset)) for offset in np.flatnonzero(seen)}

    def difference(self, one, other):
        """Where two traces part, in words, or None if they are the same."""
        ours, theirs = one.events.view("u8"), other.events.view("u8")
        if np.array_equal(ours, theirs):
            return None
        shared = min(len(ours), len(theirs))
        first = int(np.append(ours[:shared] != theirs[:shared], True).argmax())
        before = one.events[:first]
        last = int(before["address"][before["kind"] == FETCH][-1])
        sides = [
            f"{_KINDS[events[first]['kind']]} at {events[first]['address']:#x}"
            if first < len(events)
            else "the end"
            for events in (one.events, other.events)
        ]
        return f"after {last:#x} in {self._name_at(last)}: {sides[0]} against {sides[1]}"
