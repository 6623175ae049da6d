"""The relay's own process, where no other thread can hold a datagram up."""

import contextlib
import gc
import sys

from qrig.services.relay import sockets
from qrig.services.relay.forwarder import Forwarder
from qrig.services.relay.messages import Answer, Order
from qrig.services.relay.pcap import Capture


def _say(answer: Answer) -> None:
    print(answer.model_dump_json(), flush=True)


def _serve(address: str, port: str, most_clients: str, pcap: str = "") -> None:
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(sockets.listen((address, int(port))))
        capture = Capture(stack.enter_context(open(pcap, "xb", buffering=0))) if pcap else None
        forwarder = Forwarder(listener, capture, int(most_clients))
        # A collection that went through every imported object would pause for milliseconds.
        gc.freeze()
        while True:
            _say(Answer(port=listener.getsockname()[1], tally=forwarder.tally))
            forwarder.run_until_readable(sys.stdin.fileno())
            # Each order waits for its answer, so no second line can hide in the buffer.
            if not (line := sys.stdin.buffer.readline()):
                return
            order = Order.model_validate_json(line)
            if order.course:
                forwarder.follow(order.course)
            if order.rebind:
                forwarder.rebind()


if __name__ == "__main__":
    try:
        _serve(*sys.argv[1:])
    except OSError as error:
        _say(Answer(error=str(error)))
