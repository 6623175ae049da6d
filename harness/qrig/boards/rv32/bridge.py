"""The emulated board's console, socket, generator and storage. The other end is
ports/rv32/bridge.c."""

import enum
import errno
import ipaddress
import os
import select
import socket
import struct
import time
from pathlib import Path

from qrig.boards.rv32.storage_file import NewerStorageError, StorageFile
from qrig.core.errors import InputError
from qrig.core.processes import Child
from qrig.services import addresses

_QUESTION = struct.Struct("<III")  # request, argument, length of the data that follows
_ANSWER = struct.Struct("<QiI")  # clock, result, length of the data that follows
_MOST_BYTES = 4096
_FAILED, _UNREACHABLE, _TOO_NEW = -1, -2, -3


class _Request(enum.IntEnum):
    HEAP_SIZE = 0
    CONSOLE_READ = 1
    CONSOLE_WRITE = 2
    UDP_OPEN = 3
    UDP_SEND = 4
    UDP_WAIT = 5
    UDP_RECEIVE = 6
    UDP_CLOSE = 7
    RANDOM = 8
    STORAGE_OPEN = 9
    STORAGE_READ = 10
    STORAGE_WRITE = 11


class Bridge:
    """A console. The board stands still between questions, so it runs only while it is read."""

    def __init__(self, emulator: Child, heap: int) -> None:
        self._emulator = emulator
        self._heap = heap
        self._from_board = b""
        self._typed = b""
        self._socket: socket.socket | None = None
        self._storage: StorageFile | None = None
        self._wait_ends: float | None = None

    def write(self, data: bytes) -> None:
        self._typed += data

    def read(self, deadline: float) -> bytes:
        while time.monotonic() < deadline:
            question = self._peek_question()
            if question is None:
                self._from_board += self._emulator.read(deadline)
                continue
            request, argument, data = question
            answer = self._serve(request, argument, data, deadline)
            if answer is None:
                continue
            self._from_board = self._from_board[_QUESTION.size + len(data) :]
            result, payload = (len(answer), answer) if isinstance(answer, bytes) else (answer, b"")
            self._emulator.write(_ANSWER.pack(time.monotonic_ns(), result, len(payload)) + payload)
            if request is _Request.CONSOLE_WRITE:
                return data
        return b""

    def close(self) -> None:
        self._close_socket()
        self._close_storage()
        self._emulator.stop(patience=1)

    def _peek_question(self) -> tuple[_Request, int, bytes] | None:
        if len(self._from_board) < _QUESTION.size:
            return None
        request, argument, length = _QUESTION.unpack_from(self._from_board)
        if request > max(_Request) or length > _MOST_BYTES:
            raise EOFError("sent the bridge a malformed request")
        data = self._from_board[_QUESTION.size : _QUESTION.size + length]
        return (_Request(request), argument, data) if len(data) == length else None

    def _serve(
        self, request: _Request, argument: int, data: bytes, deadline: float
    ) -> int | bytes | None:
        """A number or bytes for the board, or None if the deadline came first."""
        match request:
            case _Request.HEAP_SIZE:
                return self._heap
            case _Request.CONSOLE_WRITE:
                return 0
            case _Request.RANDOM:
                return os.urandom(min(argument, _MOST_BYTES))
            case _Request.STORAGE_OPEN | _Request.STORAGE_READ | _Request.STORAGE_WRITE:
                return self._serve_storage(request, argument, data)
            case _Request.CONSOLE_READ if self._typed:
                taken, self._typed = self._typed[:argument], self._typed[argument:]
                return taken
            case _Request.CONSOLE_READ:
                # Nothing can be typed meanwhile, but the emulator might die.
                self._from_board += self._emulator.read(deadline)
                return None
        try:
            return self._serve_network(request, argument, data, deadline)
        except OSError as error:
            unreachable = (errno.ECONNREFUSED, errno.EHOSTUNREACH, errno.ENETUNREACH)
            return _UNREACHABLE if error.errno in unreachable else _FAILED

    def _serve_storage(self, request: _Request, argument: int, data: bytes) -> int | bytes:
        try:
            if request is _Request.STORAGE_OPEN:
                self._close_storage()
                self._storage = StorageFile(Path(os.fsdecode(data)))
            elif self._storage is None:
                return _FAILED
            elif request is _Request.STORAGE_READ:
                return self._storage.records[data[0]]
            else:
                self._storage.write(argument, data)
        except (InputError, OSError, IndexError, ValueError) as error:
            return _TOO_NEW if isinstance(error, NewerStorageError) else _FAILED
        return 0

    def _close_storage(self) -> None:
        if self._storage is not None:
            self._storage.close()
            self._storage = None

    def _serve_network(
        self, request: _Request, argument: int, data: bytes, deadline: float
    ) -> int | bytes | None:
        if request in (_Request.UDP_OPEN, _Request.UDP_CLOSE):
            self._close_socket()
            if request is _Request.UDP_OPEN:
                address = str(ipaddress.ip_address(data))
                self._socket = socket.socket(addresses.family(address), socket.SOCK_DGRAM)
                self._socket.setblocking(False)
                self._socket.connect((address, argument))
            return 0
        if self._socket is None:
            return _FAILED
        if request is _Request.UDP_SEND:
            return self._socket.send(data)
        if request is _Request.UDP_RECEIVE:
            return self._socket.recv(min(argument, _MOST_BYTES))
        return self._wait(self._socket, argument / 1000, deadline)

    def _wait(self, udp: socket.socket, seconds: float, deadline: float) -> int | None:
        if self._wait_ends is None:
            self._wait_ends = time.monotonic() + seconds
        watcher = select.poll()
        watcher.register(udp, select.POLLIN)
        ready = watcher.poll(max(0.0, min(self._wait_ends, deadline) - time.monotonic()) * 1000)
        if not ready and time.monotonic() < self._wait_ends:
            return None
        self._wait_ends = None
        return len(ready)

    def _close_socket(self) -> None:
        if self._socket is not None:
            self._socket.close()
            self._socket = None
