"""A user's folders with a token in them, and the real pinentry on a terminal of the test's."""

import os
import pty
import select
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from support.cli import QRIG, qrig

ADMIN, PIN = "administrator", "pin-100%"
CANCEL = "\x04"


class Desk:
    def __init__(self, folder, stack):
        self.folder = folder / "it's $here"
        self.folder.mkdir()
        self._terminal, theirs = pty.openpty()
        for end in (self._terminal, theirs):
            stack.callback(os.close, end)
        self._typist = stack.enter_context(ThreadPoolExecutor(1))
        self.pinentry = folder / "pinentry"
        self.pinentry.write_text(f"#!/bin/sh\nexec pinentry-tty --ttyname {os.ttyname(theirs)}\n")
        self.pinentry.chmod(0o700)
        self.home = folder / "home"
        self.token("init", codes=f"{ADMIN}\n{PIN}")

    def token(self, *arguments, codes=ADMIN, status=0):
        done = qrig("token", *arguments, input=codes, cwd=self.folder)
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    def host(self, *arguments):
        """With the user's own folders moved, but not qrig's cache."""
        moved = {"HOME": self.home, "XDG_CONFIG_HOME": self.home / ".config"}
        moved |= {"XDG_DATA_HOME": self.home / "data"}
        cache = os.environ.get("XDG_CACHE_HOME", os.path.expanduser("~/.cache"))
        return subprocess.run(
            [*QRIG, "token", "host", "--pinentry", self.pinentry, *arguments],
            env=os.environ | moved | {"XDG_CACHE_HOME": cache},
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=900,
            check=False,
        )

    def will_type(self, keys):
        """A future, of what the user was shown."""

        def answer():
            shown, deadline = b"", time.monotonic() + 120
            while b"PIN:" not in shown:
                assert select.select([self._terminal], [], [], deadline - time.monotonic())[0]
                shown += os.read(self._terminal, 1000)
            os.write(self._terminal, (keys if keys == CANCEL else f"{keys}\n").encode())
            return shown.decode()

        return self._typist.submit(answer)
