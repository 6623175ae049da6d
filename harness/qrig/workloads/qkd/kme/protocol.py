"""The three calls of ETSI GS QKD 014 V1.1.1, from a request to the JSON of its reply."""

import base64
import re
import uuid
from collections.abc import Mapping
from http import HTTPStatus
from typing import Annotated, Any, TypeVar
from urllib.parse import parse_qsl, unquote

from pydantic import BaseModel, Field, StrictInt, ValidationError

from qrig.services.json_server.messages import RefusedError
from qrig.workloads.qkd.kme.settings import ALICE, BOB
from qrig.workloads.qkd.kme.store import KEY_BITS, NOT_FOUND, KeyStore

MOST_KEYS_PER_REQUEST = 128
LEAST_KEY_BITS, MOST_KEY_BITS = 64, 1024
_KME_OF = {ALICE: "simulated-kme-alice", BOB: "simulated-kme-bob"}
_ROUTE = re.compile(r"/api/v1/keys/([^/]+)/(status|enc_keys|dec_keys)")

Json = dict[str, Any]
Model = TypeVar("Model", bound=BaseModel)


class _KeyRequest(BaseModel):
    # Libraries that serialise a whole structure send null for what is not set.
    number: Annotated[StrictInt, Field(ge=1, le=MOST_KEYS_PER_REQUEST)] | None = None
    size: Annotated[StrictInt, Field(ge=LEAST_KEY_BITS, le=MOST_KEY_BITS)] | None = None
    additional_slaves: list[str] | None = Field(None, alias="additional_slave_SAE_IDs")
    extension_mandatory: list[Json] | None = None
    extension_optional: list[Json] | None = None


class _KeyId(BaseModel):
    value: uuid.UUID = Field(alias="key_ID")


class _KeyIds(BaseModel):
    ids: list[_KeyId] = Field(alias="key_IDs", min_length=1, max_length=MOST_KEYS_PER_REQUEST)


def _bad(message: str) -> RefusedError:
    return RefusedError(HTTPStatus.BAD_REQUEST, message)


def _checked(model: type[Model], given: bytes | Json) -> Model:
    try:
        if isinstance(given, bytes):
            return model.model_validate_json(given)
        return model.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["type"] == "uuid_parsing":
            raise _bad(NOT_FOUND) from None
        raise _bad(f"{'.'.join(map(str, problem['loc'])) or 'body'}: {problem['msg']}") from None


def _parameters(query: str, *allowed: str) -> dict[str, str]:
    """One that went unheeded would cost a key that is not the one wanted."""
    pairs = parse_qsl(query, keep_blank_values=True)
    if len(given := dict(pairs)) < len(pairs) or given.keys() - allowed:
        takes = f"only {' and '.join(allowed)}, once" if allowed else "nothing"
        raise _bad(f"this request takes {takes} in its query")
    return given


def _key_request(query: str, body: bytes | None) -> tuple[int, int]:
    if body:
        _parameters(query)
        request = _checked(_KeyRequest, body)
    else:
        typed = _parameters(query, "number", "size").items()
        numbers = {k: int(v) if re.fullmatch(r"-?[0-9]{1,18}", v) else v for k, v in typed}
        request = _checked(_KeyRequest, numbers)
    if any(request.extension_mandatory or ()):
        raise _bad("not all extension_mandatory parameters are supported")
    if request.additional_slaves:
        raise _bad("additional_slave_SAE_IDs are not supported: max_SAE_ID_count is 0")
    if (size := request.size or KEY_BITS) % 8:
        raise _bad("size shall be a multiple of 8")
    return request.number or 1, size


def _key_ids(query: str, body: bytes | None) -> list[uuid.UUID]:
    if not body:
        return [_checked(_KeyId, _parameters(query, "key_ID")).value]
    _parameters(query)
    return [each.value for each in _checked(_KeyIds, body).ids]


def _container(keys: Mapping[uuid.UUID, bytes]) -> Json:
    return {
        "keys": [
            {"key_ID": str(key_id), "key": base64.b64encode(key).decode()}
            for key_id, key in keys.items()
        ]
    }


def call_in(target: str) -> str | None:
    found = _ROUTE.fullmatch(target.partition("?")[0])
    return found[2] if found else None


class KeyManagers:
    """Both of them: the caller's identity says which one answers."""

    def __init__(self, store: KeyStore) -> None:
        self._store = store

    def answer(self, caller: str, target: str, body: bytes | None) -> Json:
        """`body` is None for a GET. Raises RefusedError."""
        if caller not in _KME_OF:
            raise RefusedError(HTTPStatus.UNAUTHORIZED, f"only {ALICE} and {BOB} are served")
        path, _, query = target.partition("?")
        if not (route := _ROUTE.fullmatch(path)):
            raise RefusedError(
                HTTPStatus.NOT_FOUND, "the calls are /api/v1/keys/SAE_ID/{status,enc_keys,dec_keys}"
            )
        peer, call = unquote(route[1]), route[2]
        if peer not in _KME_OF:
            raise _bad(f"unknown SAE ID: there are only {ALICE} and {BOB}")
        if call == "dec_keys":
            return _container(self._store.collect(peer, caller, _key_ids(query, body)))
        if peer == caller:
            raise _bad("the path must name the other SAE, not the caller")
        if call == "enc_keys":
            return _container(self._store.issue(caller, peer, *_key_request(query, body)))
        return self._status(caller, peer)

    def _status(self, master: str, slave: str) -> Json:
        rate = self._store.key_rate
        return {
            "source_KME_ID": _KME_OF[master],
            "target_KME_ID": _KME_OF[slave],
            "master_SAE_ID": master,
            "slave_SAE_ID": slave,
            "key_size": KEY_BITS,
            "stored_key_count": self._store.stored(),
            "max_key_count": self._store.capacity,
            "max_key_per_request": MOST_KEYS_PER_REQUEST,
            "max_key_size": MOST_KEY_BITS,
            "min_key_size": LEAST_KEY_BITS,
            "max_SAE_ID_count": 0,
            "status_extension": {"simulated": True, "key_rate": rate if rate % 1 else int(rate)},
        }
