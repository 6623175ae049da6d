"""Passing datagrams between clients and a server, each at the time that its channel gives."""

import contextlib
import heapq
import itertools
import select
import socket
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import NamedTuple

from qrig.services.relay import sockets
from qrig.services.relay.channel import Channel
from qrig.services.relay.messages import Course, Direction, Tally
from qrig.services.relay.pcap import Address, Capture

# Beyond this the queue is full, and what comes is lost.
MOST_IN_FLIGHT = 4096


@dataclass
class _Flow:
    """One client. The server sees it as a port of ours."""

    client: Address
    server: Address
    upstream: socket.socket
    is_captured: bool
    number: int | None  # in order of arrival; None if it came before the present course
    channels: dict[Direction, Channel] = field(default_factory=dict)


class _Passage(NamedTuple):
    due: float
    serial: int  # keeps equal times in order
    flow: _Flow
    direction: Direction
    data: bytes


class Forwarder:
    def __init__(self, listener: socket.socket, capture: Capture | None, most_clients: int) -> None:
        self._listener, self._capture, self._most_clients = listener, capture, most_clients
        self._course: Course | None = None
        self._flows: OrderedDict[tuple[Address, Address], _Flow] = OrderedDict()
        self._by_descriptor: dict[int, _Flow] = {}
        self._in_flight: list[_Passage] = []
        self._serials, self._arrivals = itertools.count(), itertools.count()
        self._ports = sockets.FreshPorts()
        self._watcher = select.epoll()
        self._watcher.register(listener, select.EPOLLIN)
        self.tally = Tally()

    def follow(self, course: Course) -> None:
        """Open sessions carry on, over new channels. What is in flight still arrives."""
        self._course, self._arrivals, self.tally = course, itertools.count(), Tally()
        for flow in self._flows.values():
            flow.number, flow.channels = None, {}

    def rebind(self) -> None:
        """As a NAT does when it forgets: replies to the old ports go nowhere."""
        for flow in self._flows.values():
            fresh = self._ports.connect(flow.server)
            self._disconnect(flow)
            flow.upstream = fresh
            self._watch(flow)

    def run_until_readable(self, descriptor: int) -> None:
        while True:
            self._deliver_what_is_due()
            wait = max(0, self._in_flight[0].due - time.monotonic()) if self._in_flight else None
            # epoll's own timeout is in whole milliseconds, and select's is not.
            ready, _, _ = select.select([self._watcher.fileno(), descriptor], [], [], wait)
            for readable, _ in self._watcher.poll(0):
                self._take_from(readable)
            if descriptor in ready:
                return

    def _watch(self, flow: _Flow) -> None:
        self._by_descriptor[flow.upstream.fileno()] = flow
        self._watcher.register(flow.upstream, select.EPOLLIN)

    def _disconnect(self, flow: _Flow) -> None:
        del self._by_descriptor[flow.upstream.fileno()]
        flow.upstream.close()

    def _flow_of(self, client: Address, course: Course) -> _Flow:
        key = client, course.server
        if key not in self._flows:
            if len(self._flows) == self._most_clients:
                self._disconnect(self._flows.popitem(last=False)[1])
            upstream = self._ports.connect(course.server)
            self._flows[key] = _Flow(*key, upstream, course.capture, next(self._arrivals))
            self._watch(self._flows[key])
        self._flows.move_to_end(key)
        return self._flows[key]

    def _take_from(self, descriptor: int) -> None:
        if descriptor == self._listener.fileno():
            if (came := sockets.receive(self._listener)) and self._course:
                flow = self._flow_of(came.sender, self._course)
                self._offer(flow, "up", came)
                self._record(flow, "up", came.data)
        elif (known := self._by_descriptor.get(descriptor)) and (
            came := sockets.receive(known.upstream)
        ):
            self._offer(known, "down", came)

    def _channel(self, flow: _Flow, direction: Direction) -> Channel:
        if direction not in flow.channels:
            course = self._course
            assert course
            lose = {at for way, at in course.lose if way == direction and flow.number is not None}
            # Each has its own draws, so that no other traffic can change what happens to it.
            seed = f"{course.seed}/{flow.number}/{direction}"
            version = 6 if ":" in flow.server[0] else 4
            flow.channels[direction] = Channel(course.network, seed, lose, version)
        return flow.channels[direction]

    def _offer(self, flow: _Flow, direction: Direction, came: sockets.Received) -> None:
        has_room = len(self._in_flight) < MOST_IN_FLIGHT
        due = self._channel(flow, direction).carry(came.at, len(came.data)) if has_room else None
        if due is None:
            self.tally.lost += 1
        else:
            passage = _Passage(due, next(self._serials), flow, direction, came.data)
            heapq.heappush(self._in_flight, passage)

    def _deliver_what_is_due(self) -> None:
        while self._in_flight and (late := time.monotonic() - self._in_flight[0].due) >= 0:
            _, _, flow, direction, data = heapq.heappop(self._in_flight)
            self.tally.late_us = max(self.tally.late_us, round(late * 1e6))
            # The other end may have gone, which is no fault of the path.
            with contextlib.suppress(OSError):
                if direction == "up":
                    flow.upstream.send(data)
                else:
                    self._listener.sendto(data, flow.client)
                self.tally.delivered += 1
            if direction == "down":
                self._record(flow, direction, data)

    def _record(self, flow: _Flow, direction: Direction, data: bytes) -> None:
        """As the client sees it: all that it sends, and only what reaches it."""
        if self._capture and flow.is_captured:
            ends = (flow.client, flow.server) if direction == "up" else (flow.server, flow.client)
            self._capture.add(time.time(), *ends, data)
