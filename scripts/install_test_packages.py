"""Installs the system packages that only the tests need."""

import logging
import os

from qrig.boards.host.ssh.ssh import SSH
from qrig.build import packages, tools
from qrig.build.tools import Tool

# Its own main comes from the fuzzer's library, so the link fails without that.
_FUZZER = ("clang", "-fsanitize=fuzzer", "-Wl,--unresolved-symbols=ignore-all", "-xc", os.devnull)
NEEDED = (
    Tool("libFuzzer", ("clang", "libclang-rt-dev"), (*_FUZZER, "-o", os.devnull)),
    Tool("chromium", ("chromium",), ("chromium", "--version")),
    Tool("LaTeX", ("texlive-latex-recommended",), ("kpsewhich", "booktabs.sty")),
    Tool("pdftotext", ("poppler-utils",), ("pdftotext", "-v")),
    Tool("a Chinese font", ("fonts-droid-fallback",), ("ls", "/usr/share/fonts/truetype/droid")),
    Tool("curl", ("curl",), ("curl", "--version")),
    Tool("openssl", ("openssl",), ("openssl", "version")),
    Tool("systemd-analyze", ("systemd",), ("systemd-analyze", "--version")),
    Tool("pinentry", ("pinentry-tty",), ("pinentry-tty", "--version")),
    Tool(
        "Apache as a relying party",
        ("apache2-bin", "libapache2-mod-auth-openidc"),
        ("ls", "/usr/sbin/apache2", "/usr/lib/apache2/modules/mod_auth_openidc.so"),
    ),
    tools.OPENSSL_HEADERS,
    SSH,
    # The tests start their own. Before OpenSSH 9.2 it has no option that only prints its version.
    Tool("sshd", ("openssh-server",), ("test", "-x", "/usr/sbin/sshd")),
)

if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    if missing := tools.missing_from(NEEDED):
        packages.install(tools.packages_of(missing))
