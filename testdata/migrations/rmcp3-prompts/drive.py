"""Check a prompt, a resource and a sampling tool that ask questions, in both eras.

Usage: drive.py CASE_DIR BINARY.
"""

from __future__ import annotations

import sys
from typing import Any

import anyio
import mcp_types as types
from mcp import Client, StdioServerParameters


async def elicit(context: Any, params: types.ElicitRequestParams) -> types.ElicitResult:
    return types.ElicitResult(action="accept", content={"tone": "warm"})


async def roots(context: Any) -> types.ListRootsResult:
    return types.ListRootsResult.model_validate({"roots": [{"uri": "file:///notes"}]})


async def sample(context: Any, params: types.CreateMessageRequestParams) -> types.CreateMessageResult:
    text = params.messages[0].model_dump()["content"]["text"].upper()
    return types.CreateMessageResult(role="assistant", content=types.TextContent(type="text", text=text), model="echo")


async def check(binary: str, mode: str) -> None:
    server = StdioServerParameters(command=binary)
    callbacks: dict[str, Any] = {
        "elicitation_callback": elicit,
        "list_roots_callback": roots,
        "sampling_callback": sample,
    }
    async with Client(server, mode=mode, read_timeout_seconds=40, **callbacks) as client:
        prompt = (await client.get_prompt("letter")).model_dump()
        resource = (await client.read_resource("writer://folders")).model_dump()
        tool = (await client.call_tool("title", {})).model_dump()
    assert prompt["messages"][0]["content"]["text"] == "Write a warm letter.", prompt
    assert resource["contents"][0]["text"] == "Folders:\nfile:///notes", resource
    assert tool["content"][0]["text"] == "A WARM TITLE FOR 1 FOLDERS", tool


if __name__ == "__main__":
    for era, mode in (("modern", "2026-07-28"), ("legacy", "legacy")):
        anyio.run(check, sys.argv[2], mode)
        print(f"{era}: PASS")
