"""Chains and keys as OpenSSL makes them."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.service import nginx_tool

CA = ("basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign,cRLSign")
LEAF = ("basicConstraints=CA:FALSE",)
THIS_MACHINE = "subjectAltName=DNS:localhost,IP:127.0.0.1,IP:::1"
# A board's clock is up to a second behind.
_DATES = ("-not_before", "20250101000000Z", "-days", 30)
_CURVES = {"ecdsa-p256": "P-256", "ecdsa-p384": "P-384"}


def openssl(*arguments):
    """One that has ML-DSA and SLH-DSA."""
    command = [nginx_tool("openssl"), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@dataclass(frozen=True)
class Issued:
    pem: Path
    key: Path


class OpenSslPki:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)

    def issue(self, name, sig, issuer=None, *extensions, dates=_DATES):
        stem = self.folder / name.replace(" ", "-")
        made = Issued(Path(f"{stem}.pem"), Path(f"{stem}.key"))
        algorithm = ["EC", "-pkeyopt", f"group:{_CURVES[sig]}"] if sig in _CURVES else [sig]
        openssl("genpkey", "-algorithm", *algorithm, "-out", made.key)
        openssl(
            *("req", "-config", "/dev/null", "-x509", "-new", "-key", made.key, *dates),
            *("-subj", f"/O=Example/CN={name}", "-out", made.pem),
            *(("-CA", issuer.pem, "-CAkey", issuer.key) if issuer else ()),
            *(part for each in extensions for part in ("-addext", each)),
        )
        return made

    def joined(self, name, *parts):
        (path := self.folder / name).write_bytes(b"".join(each.pem.read_bytes() for each in parts))
        return path

    def crl(self, ca, *revoked):
        (index := self.folder / "index.txt").write_text("")
        settings = self.folder / "ca.cnf"
        settings.write_text(f"[ca]\ndefault_ca=own\n[own]\ndatabase={index}\ndefault_md=default\n")
        signer = "ca", "-config", settings, "-cert", ca.pem, "-keyfile", ca.key
        for each in revoked:
            openssl(*signer, "-revoke", each.pem)
        openssl(*signer, "-gencrl", "-crldays", 1, "-out", path := self.folder / "crl.pem")
        return path

    def site(self, sig="ml-dsa-65", root_sig=None):
        """A root, an intermediate, and a server on this machine, whose chain is in chain.pem."""
        self.root = self.issue("Root", root_sig or sig, None, *CA)
        self.intermediate = self.issue("Issuing CA", sig, self.root, *CA)
        self.server = self.issue("server", sig, self.intermediate, *LEAF, THIS_MACHINE)
        self.chain = self.joined("chain.pem", self.server, self.intermediate)
        return self
