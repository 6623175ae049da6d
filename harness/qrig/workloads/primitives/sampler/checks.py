"""Showing that an implementation computes the algorithm that it is labelled with."""

from qrig.workloads.primitives import algorithms as primitives
from qrig.workloads.primitives.sampler import known_answers
from qrig.workloads.primitives.sampler.bench import Bench, StoppedError
from qrig.workloads.primitives.sampler.references import REFERENCES, Signed, foreign_signature


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise StoppedError("wrong-implementation", cause=otherwise)


def _check_verifier(bench: Bench, message: bytes, whose: str) -> None:
    """On the signature that the board holds."""
    _require(bench.succeeds("verify"), f"it refuses {whose} signature")
    bench.put(message=bytes([message[0] ^ 1]))
    _require(not bench.succeeds("verify"), "it accepts a signature of another message")


def _check_key_agreement(bench: Bench) -> str:
    reference = REFERENCES[bench.algorithm]
    key = reference.generate()
    bench.run("keygen")
    bench.put(output=reference.public_of(key))
    bench.run("decaps")
    agrees = reference.agree(key, bench.get("public")) == bench.get("recovered")
    bench.put(public=reference.public_of(key))
    bench.run("encaps")
    agrees &= reference.agree(key, bench.get("output")) == bench.get("message")
    _require(agrees, "its shared secret is not cryptography's")
    return "secrets shared with cryptography"


def _check_signatures(bench: Bench, op: str) -> str:
    """Verification stands alone, since it may fit where signing does not."""
    foreign = foreign_signature(bench.algorithm)
    assert foreign
    signed, maker = foreign
    bench.put(**signed._asdict())
    _check_verifier(bench, signed.message, f"{maker}'s")
    if op == "verify":
        return f"a signature made by {maker}"
    if not (reference := REFERENCES.get(bench.algorithm)):
        return f"its own verifier, which accepts {maker}'s signature"
    bench.run("keygen", "sign")
    own = Signed(*map(bench.get, Signed._fields))
    _require(reference.accepts(own), "cryptography refuses its signature")
    return "cryptography's verifier"


def depends_on_op(bench: Bench) -> bool:
    return bench.primitive.kind == "sig" and not known_answers.expected(bench)


def check(bench: Bench, op: str) -> str:
    """What it was checked against. Raises StoppedError if it fails, or cannot be checked."""
    if bench.implementation == primitives.CONTROL:
        return ""
    if answer := known_answers.expected(bench):
        digest, whose = answer
        _require(known_answers.found(bench) == digest, f"it does not give {whose}'s known answer")
        if bench.primitive.kind == "sig":
            _check_verifier(bench, known_answers.MESSAGE, "the known answer's")
        return f"{whose}'s known answer"
    if bench.primitive.kind == "kem":
        return _check_key_agreement(bench)
    return _check_signatures(bench, op)


def prepare(bench: Bench, op: str) -> None:
    """Gives the operation new inputs."""
    bench.choose()
    try:
        bench.run(*bench.primitive.ops[: bench.primitive.ops.index(op)])
    except StoppedError as stop:
        can_borrow = op == "verify" and stop.status == "out-of-memory"
        if not (foreign := can_borrow and foreign_signature(bench.algorithm)):
            raise
        bench.choose()
        bench.put(**foreign[0]._asdict())
