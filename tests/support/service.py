"""Talking to the entropy service with clients that we did not write, and a Quantis to feed it."""

import asyncio
import contextlib
import http.client
import json
import os
import subprocess
from dataclasses import dataclass

import aiocoap
import pytest

from qrig.workloads.entropy.server.process import running_server
from support.c_programs import C_FOLDER
from support.paths import ROOT

TOOLS = ROOT / ".tools"


def build_quantis(path, *flags):
    command = ["cc", "-shared", "-fPIC", "-O1", "-Wall", "-Werror", *flags, "-o", path]
    subprocess.run([*command, C_FOLDER / "quantis_stand_in.c"], check=True, timeout=120)
    return path


class Quantis:
    def __init__(self, folder):
        self.mode_file = folder / "quantis-mode"
        self.behave("well")

    def behave(self, mode):
        (new := self.mode_file.with_suffix(".new")).write_text(mode)
        new.replace(self.mode_file)


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def get(server, target, *, method="GET", origin="127.0.0.1", **headers):
    link = http.client.HTTPConnection("127.0.0.1", server.http_port, 20, (origin, 0))
    with contextlib.closing(link):
        link.request(method, target, headers={k.replace("_", "-"): v for k, v in headers.items()})
        reply = link.getresponse()
        return Reply(reply.status, reply.headers, reply.read())


def metrics(server):
    lines = get(server, "/metrics").body.decode().splitlines()
    return {line.split()[0]: int(line.split()[1]) for line in lines if not line.startswith("#")}


def aiocoap_get(port, target="", **options):
    """With aiocoap's own handling of blocks and of separate replies."""

    async def ask():
        context = await aiocoap.Context.create_client_context(transports=["simple6"])
        request = aiocoap.Message(
            code=aiocoap.GET, uri=f"coap://127.0.0.1:{port}{target}", **options
        )
        try:
            return await asyncio.wait_for(context.request(request).response, 30)
        finally:
            await context.shutdown()

    return asyncio.run(ask())


def load(server_program, server, *options, group="ml-kem-512", name="ml-dsa-44.qrig.test"):
    """qrig-load's tally."""
    command = [server_program.with_name("qrig-load"), "--port", server.coaps_port, "--group", group]
    command = list(map(str, [*command, "--name", name, *options]))
    return json.loads(subprocess.run(command, capture_output=True, timeout=120, check=False).stdout)


class Service:
    """Starts servers that have HTTP too, and stops them when the test ends."""

    def __init__(self, program, pki, folder, stack):
        self._program, self._pki, self._stack = program, pki, stack
        self.log = folder / "server.log"

    def __call__(self, pki=None, **settings):
        settings = {"http_port": 0, "log": self.log} | settings
        return self._stack.enter_context(
            running_server(self._program, pki or self._pki, **settings)
        )


def nginx_tool(name):
    path = TOOLS / "nginx/bin" / name
    if not path.exists():
        assert not os.environ.get("QRIG_SKIP_NOTHING"), "run `make test-tools`"
        pytest.skip("needs an nginx with OpenSSL 3.5: `make test-tools` says how to get one")
    return os.fspath(path)
