"""The keys under [matrix] that choose TLS configurations, for the workloads that have those."""

import itertools
from collections.abc import Iterator
from typing import Annotated, Any, Self

import pydantic
from pydantic import AfterValidator

from qrig.core import algorithms
from qrig.core.configuration import PLAIN
from qrig.core.files import Several, Table

DEFAULT_KEX, DEFAULT_SIG = "ml-kem-512", "ml-dsa-44"


class Configurations(Table):
    kex: Several[Annotated[str, AfterValidator(algorithms.kex_name)]] = (DEFAULT_KEX,)
    sig: Several[Annotated[str, AfterValidator(algorithms.tls_sig_name)]] = (DEFAULT_SIG,)
    verify: Several[bool] = (True,)
    # Each key exchange gets only the signature in the same place of its list.
    paired: bool = False

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def _pairs_line_up(
        cls, table: object, validate: pydantic.ModelWrapValidatorHandler[Self]
    ) -> Self:
        matrix = validate(table)
        if not (matrix.paired and isinstance(table, dict)):
            return matrix
        for key in ("kex", "sig"):
            # Repeats count once, which would shift every pair after them.
            if isinstance(table.get(key), list) and len(table[key]) > len(getattr(matrix, key)):
                raise ValueError(f"with paired = true, {key} may name each algorithm once.")
        if len(matrix._secured) != len(matrix.sig):
            raise ValueError(
                "paired = true needs one signature for each key exchange, not "
                f"{len(matrix.sig)} for {len(matrix._secured)}."
            )
        return matrix

    @property
    def _secured(self) -> list[str]:
        return [kex for kex in self.kex if kex != PLAIN]

    def configurations(self) -> Iterator[dict[str, Any]]:
        for kex in self.kex:
            if kex == PLAIN:
                yield {"kex": kex}
                continue
            sigs = [self.sig[self._secured.index(kex)]] if self.paired else self.sig
            for sig, verify in itertools.product(sigs, self.verify):
                yield {"kex": kex, "sig": sig, "verify": verify}
