"""The child process that calls NIST's C++, which cannot be interrupted and aborts on odd data.

Arguments: the sample count, the bits in a sample, and the methods to call. The samples arrive on
standard input. Each method's answer leaves as a line holding a JSON list.
"""

import json
import os
import resource
import sys


def main() -> None:
    count, bits, *methods = sys.argv[1:]
    # A core dump would store the samples.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # First, so that the parent's write never waits for the library.
    samples = sys.stdin.buffer.read(int(count))
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    # The library prints its own warnings.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    import sp800_90b

    data = sp800_90b.Data(samples, int(bits), truncate=False)
    for method in methods:
        answer = getattr(data, method)()
        print(
            json.dumps(answer if isinstance(answer, tuple) else [answer]), file=answers, flush=True
        )


if __name__ == "__main__":
    main()
