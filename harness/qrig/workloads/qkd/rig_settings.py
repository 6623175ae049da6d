"""A rig file's [qkd]: a simulated pair of key managers, or two real ones."""

from typing import Annotated, Self
from urllib.parse import urlsplit

import pydantic
from pydantic import AfterValidator, Field

from qrig.core.files import Location, Table, Text
from qrig.workloads.qkd.kme.settings import Delay, KeyRate, StoreSize


def _url(text: str) -> str:
    try:
        parts = urlsplit(text)
        is_bare = not (parts.username or parts.query or parts.fragment or " " in text)
        if parts.scheme == "https" and parts.hostname and parts.port != 0 and is_bare:
            path = parts.path.rstrip("/").removesuffix("/keys").removesuffix("/api/v1")
            return f"https://{parts.netloc}{path}"
    except ValueError:
        pass
    raise ValueError("give https://HOST or https://HOST:PORT.")


class Site(Table):
    """One application, and the key manager beside it."""

    url: Annotated[Text, AfterValidator(_url)]
    sae_id: Annotated[Text, Field(max_length=200)]
    certificate: Location
    key: Location
    ca: Location


class QkdSettings(Table):
    key_rate: KeyRate | None = None  # bits a second
    store: StoreSize | None = None  # keys
    delay_ms: Delay | None = None
    reconnect: bool = False
    alice: Site | None = None  # the boards'
    bob: Site | None = None  # the server's

    @pydantic.model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.alice) != bool(self.bob):
            raise ValueError(
                "give both [qkd.alice] and [qkd.bob], or neither for a simulated pair."
            )
        for key in ("store", "delay_ms"):
            if self.alice and getattr(self, key) is not None:
                raise ValueError(f"{key!r} is for the simulated pair. Remove it.")
        if self.alice and self.bob and self.alice.sae_id == self.bob.sae_id:
            raise ValueError("alice and bob need different values of sae_id.")
        return self
