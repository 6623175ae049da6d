"""How a DTLS session is made and protected, and which combinations exist."""

from qrig.core.names import choose

FULL, PINNED, KNOWN, RESUMED, PSK = SESSIONS = ("full", "pinned", "known", "resumed", "psk")
AES, CHACHA = CIPHERS = ("aes-128-gcm", "chacha20-poly1305")
CIPHER_LABELS = {AES: "AES-128-GCM", CHACHA: "ChaCha20-Poly1305"}
PROFILE_CIPHERS = {"paper": AES, "fast": CHACHA, "stock": CHACHA}


def session_name(typed: str) -> str:
    return choose(typed, SESSIONS, "session")


def cipher_name(typed: str) -> str:
    return choose(typed, CIPHERS, "cipher", {"aes": AES, "chacha": CHACHA, "chacha20": CHACHA})


def exclusion(
    profile: str, verify: bool | None, session: str | None, cipher: str | None
) -> str | None:
    """None if the firmware has this combination."""
    if profile == "paper" and (session not in (None, FULL) or cipher not in (None, AES)):
        return f"the paper profile has only {FULL} sessions and {AES}"
    if session in (PINNED, RESUMED) and not verify:
        return f"{PINNED} and {RESUMED} sessions need verify = true"
    if session in (KNOWN, PSK) and not verify:
        return f"a {'known' if session == KNOWN else 'pre-shared'} key always verifies the server"
    return None
