"""The token's commands, sent straight to a running image."""

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

from qrig.workloads.token.algorithms import ALGORITHMS

ADMIN, PIN, WRONG = b"administrator", b"1234", b"4321"
OK, NO_ENTROPY, STORAGE_FAILED, NO_ROOM = 0x9000, 0x6400, 0x6581, 0x6A84
BLANK = bytes(5)
MESSAGE = bytes(range(128))


class Card:
    def __init__(self, console):
        self.console = console
        self.answer = b""

    def open(self, name):
        return self.console.ask("storage", name=name.encode().hex())["status"]

    def _exchange(self, apdu):
        self.console.send("apdu", hex=apdu.hex())
        line = self.console.wait_for(" done ")
        return bytes.fromhex(line.partition(" hex=")[2].split()[0])

    def send(self, header, data=b""):
        """Returns the status word, and keeps the whole answer."""
        body = bytes([len(data)]) + data if data else b""
        reply, self.answer = self._exchange(bytes.fromhex(header) + body + b"\0"), b""
        while reply[-2] == 0x61:
            self.answer += reply[:-2]
            reply = self._exchange(bytes.fromhex("00c0000000"))
        self.answer += reply[:-2]
        return int.from_bytes(reply[-2:])

    def read(self, tag):
        assert self.send(f"00ca{tag}") == OK
        return self.answer

    def initialise(self):
        return self.send("00440000", bytes([len(ADMIN)]) + ADMIN + PIN)

    def unlock(self, pin=PIN):
        return self.send("00200081", pin)

    def generate(self, algorithm="ecdsa-p384"):
        assert self.send("00200083", ADMIN) == OK
        return self.send("00470000", bytes([0x80, 1, ALGORITHMS[algorithm].number]))

    def sign(self):
        assert self.unlock() == OK
        return self.send("00880000", MESSAGE)

    @property
    def tries(self):
        return self.read("0100")[2]

    def check_signs_with(self, public_key):
        assert self.read("7f49") == public_key
        assert self.sign() == OK
        halves = (int.from_bytes(half) for half in (self.answer[:48], self.answer[48:]))
        key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP384R1(), public_key)
        key.verify(utils.encode_dss_signature(*halves), MESSAGE, ec.ECDSA(hashes.SHA384()))
