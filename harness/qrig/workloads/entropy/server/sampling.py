"""A source's raw bytes, before any test or hash."""

import tempfile
import time

from qrig.build import tools
from qrig.core.errors import QrigError
from qrig.core.processes import Child
from qrig.services.options import from_options
from qrig.workloads.entropy.firmware import server_image
from qrig.workloads.entropy.server.settings import DaemonSettings

_SILENCE_SECONDS = 10


def read_raw(spec: str, count: int) -> bytes:
    """Fewer than `count` if the source ends."""
    source = from_options(DaemonSettings, {"source": spec}).source
    tools.require(tools.ALWAYS_NEEDED)
    program, data = server_image().build().with_name("qrig-sample"), bytearray()
    with tempfile.TemporaryFile() as errors:
        child = Child([program, source, str(count)], errors)
        try:
            while more := child.read(time.monotonic() + _SILENCE_SECONDS):
                data += more
            raise QrigError(f"{source} gave no bytes for {_SILENCE_SECONDS} s")
        except EOFError:
            pass
        finally:
            status = child.stop()
        if status != 0:
            errors.seek(0)
            raise QrigError(errors.read().decode(errors="replace").strip())
    return bytes(data)
