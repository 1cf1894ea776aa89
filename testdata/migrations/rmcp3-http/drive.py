"""Check that any replica with the shared key serves a retry, and that nothing else does.

Usage: drive.py CASE_DIR BINARY.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryFile
from typing import IO, Any

import anyio
import mcp_types as types
from mcp import Client

MODERN = "2026-07-28"
KEY = "MCP_REQUEST_STATE_KEY"
REPLIES = {"Which day to Oslo?": "Monday", "Which seat on Monday?": "window"}
BOOKED = "Oslo, Monday, window"

Json = dict[str, Any]


@contextmanager
def replica(binary: str, key: str | None, log: IO[str] | None = None) -> Iterator[str]:
    env = {name: value for name, value in os.environ.items() if name != KEY} | ({KEY: key} if key else {})
    with subprocess.Popen([binary], env=env, stdout=subprocess.PIPE, stderr=log, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def book(url: str, previous: Json | None = None, city: str = "Oslo") -> Json:
    """One modern round, answering the previous one's questions. Returns the result or the error."""
    params: Json = {"name": "book", "arguments": {"city": city}}
    params["_meta"] = {
        "io.modelcontextprotocol/protocolVersion": MODERN,
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
    }
    if previous:
        params["inputResponses"] = {
            key: {"action": "accept", "content": {"text": REPLIES[request["params"]["message"]]}}
            for key, request in previous["inputRequests"].items()
        }
        if "requestState" in previous:
            params["requestState"] = previous["requestState"]
    headers = {
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": MODERN,
        "Mcp-Method": "tools/call",
        "Mcp-Name": "book",
    }
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).encode()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        text = opener.open(urllib.request.Request(url, body, headers), timeout=40).read().decode()
    except urllib.error.HTTPError as error:
        text = error.read().decode()
    message = json.loads(next(line for line in text.splitlines() if '"jsonrpc"' in line).removeprefix("data:"))
    return dict(message.get("result") or message["error"])


async def book_with_sdk(url: str, mode: str) -> str:
    async def elicit(context: Any, params: types.ElicitRequestParams) -> types.ElicitResult:
        return types.ElicitResult(action="accept", content={"text": REPLIES[params.message]})

    async with Client(url, mode=mode, elicitation_callback=elicit) as client:
        result = await client.call_tool("book", {"city": "Oslo"})
    return "".join(block.text for block in result.content if isinstance(block, types.TextContent))


def main(binary: str) -> None:
    with ExitStack() as stack:
        log = stack.enter_context(TemporaryFile("w+"))
        first, second = (stack.enter_context(replica(binary, "a" * 32)) for _ in range(2))
        stranger = stack.enter_context(replica(binary, "b" * 32))
        weak = stack.enter_context(replica(binary, "short"))
        keyless = stack.enter_context(replica(binary, None, log))

        sealed = book(first, book(second))
        assert book(second, sealed)["content"][0]["text"] == BOOKED, "another replica serves the retry"
        assert book(stranger, sealed)["code"] == -32602, "another key is refused"
        assert book(second, sealed, city="Rome")["code"] == -32602, "the state is bound to its arguments"
        state = sealed["requestState"]
        altered = state[:10] + ("A" if state[10] != "A" else "B") + state[11:]
        assert book(second, sealed | {"requestState": altered})["code"] == -32602, "altered state is refused"
        assert KEY in book(weak, book(weak))["message"], "a short key is refused"

        assert anyio.run(book_with_sdk, keyless, MODERN) == BOOKED
        log.seek(0)
        assert KEY in log.read(), "a key of the process's own is announced"
        print("modern: PASS")
        assert anyio.run(book_with_sdk, first, "legacy") == BOOKED
        print("legacy: PASS")


if __name__ == "__main__":
    main(sys.argv[2])
