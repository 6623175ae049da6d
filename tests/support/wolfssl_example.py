"""wolfSSL's own example server, unchanged, from the pinned release."""

import hashlib
from dataclasses import replace

from qrig.build import cache, sources
from qrig.core.paths import cache_folder
from qrig.core.processes import run_tool

_SOURCE = replace(
    sources.WOLFSSL,
    name="wolfssl-example",
    wanted=r"examples/server/server\.[ch]",
    sha256="9583695f9abf57db253de11dfb285c59a17279bbd49379efa44f15f228e4a12c",
)
_SETTINGS = [
    "WOLFSSL_TLS13",
    "WOLFSSL_DTLS",
    "WOLFSSL_DTLS13",
    "WOLFSSL_DTLS_CH_FRAG",
    "WOLFSSL_SEND_HRR_COOKIE",
    "HAVE_TLS_EXTENSIONS",
    "HAVE_SUPPORTED_CURVES",
    "HAVE_HKDF",
    "HAVE_AESGCM",
    "HAVE_CHACHA",
    "HAVE_POLY1305",
    "HAVE_ECC",
    "ECC_TIMING_RESISTANT",
    "WOLFSSL_HAVE_MLKEM",
    "WOLFSSL_HAVE_MLDSA",
    "WOLFSSL_PQC_HYBRIDS",
    "WOLFSSL_SHA3",
    "WOLFSSL_SHAKE128",
    "WOLFSSL_SHAKE256",
    "WOLFSSL_SP_MATH_ALL",
    "NO_RSA",
    "NO_DH",
    "NO_DSA",
    "NO_PWDBASED",
    "NO_OLD_TLS",
    "NO_DES3",
    "NO_RC4",
    "NO_MD4",
    "NO_MD5",
    "WOLFSSL_IGNORE_FILE_WARN",
    "WOLFSSL_NO_OPTIONS_H",
    "WOLFSSL_CUSTOM_CONFIG",
    "NO_WOLFSSL_CLIENT",
]
_TLS = "dtls dtls13 internal keys ssl tls tls13 wolfio"
_CRYPTO = """
    aes asn chacha chacha20_poly1305 coding ecc error hash hmac kdf logging memory poly1305 random
    sha sha256 sha3 sp_int wc_encrypt wc_mldsa wc_mlkem wc_mlkem_poly wc_port wolfmath
"""


def _compile(scratch):
    library, example = sources.fetch(sources.WOLFSSL), sources.fetch(_SOURCE)
    (scratch / "wolfssl").mkdir()
    (scratch / "wolfssl/options.h").touch()
    (entry := scratch / "entry").mkdir()
    command = [
        *(
            "cc",
            "-w",
            f"-I{library}",
            f"-I{example}",
            f"-I{scratch}",
            *(f"-D{each}" for each in _SETTINGS),
        ),
        *(library / f"src/{name}.c" for name in _TLS.split()),
        *(library / f"wolfcrypt/src/{name}.c" for name in _CRYPTO.split()),
        *(example / "examples/server/server.c", "-pthread", "-o", entry / "server"),
    ]
    run_tool(command, seconds=900)
    return entry


def build():
    identity = hashlib.sha256(
        repr([_SOURCE.identity, sources.WOLFSSL.identity, _SETTINGS]).encode()
    )
    program = cache_folder("images") / f"wolfssl-example-{identity.hexdigest()[:16]}" / "server"
    cache.ensure(program.parent, _compile)
    return program
