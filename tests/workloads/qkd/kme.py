"""An application that calls a key manager, over one kept connection."""

import contextlib
import http.client
import json
import ssl

from qrig.workloads.qkd.kme import ALICE, BOB


def tls_context(pki, sae=None, issued_in=None):
    context = ssl.create_default_context(cafile=pki / "ca.pem")
    # Python 3.13's default.
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    if sae:
        folder = issued_in or pki
        context.load_cert_chain(folder / f"{sae}.pem", folder / f"{sae}.key")
    return context


class Application(contextlib.AbstractContextManager):
    def __init__(self, pair, sae, *, host="127.0.0.1", context=None):
        self.peer = BOB if sae == ALICE else ALICE
        context = context or tls_context(pair.pki, sae)
        self.link = http.client.HTTPSConnection(host, pair.port, context=context, timeout=30)

    def __exit__(self, *_):
        self.link.close()

    def call(self, name, body=None, *, peer=None):
        """A POST if there is a body. Returns the status and the reply."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        path = f"/api/v1/keys/{peer or self.peer}/{name}"
        self.link.request("GET" if body is None else "POST", path, data)
        reply = self.link.getresponse()
        assert reply.getheader("Content-Type") == "application/json"
        return reply.status, json.load(reply)

    def keys(self, name="enc_keys", body=None):
        status, reply = self.call(name, body)
        assert status == 200, reply
        return reply["keys"]

    def stored(self):
        return self.call("status")[1]["stored_key_count"]


def ids_of(keys):
    return {"key_IDs": [{"key_ID": key["key_ID"]} for key in keys]}
