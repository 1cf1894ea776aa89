"""An ordinary server on the official Python SDK.

With `http`, or `https CERTIFICATE KEY`, it serves on loopback and prints its URL.
"""

import socket
import sys
from typing import Annotated

import uvicorn
from mcp.server.mcpserver import MCPServer
from pydantic import Field

server = MCPServer("letters", version="1.0.0", log_level="ERROR")


@server.tool()
def upper(text: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Text"})]) -> str:
    """Convert to upper case."""
    return text.upper()


@server.tool()
def lower(text: str) -> str:
    """Convert to lower case."""
    return text.lower()


@server.resource("letters://vowels")
def vowels() -> str:
    return "aeiou"


@server.prompt()
def spell(word: str) -> str:
    return f"Spell {word}."


def serve_http(scheme: str, certificate: str | None = None, key: str | None = None) -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"{scheme}://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    config = uvicorn.Config(server.streamable_http_app(), log_level="error", ssl_certfile=certificate, ssl_keyfile=key)
    uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    if sys.argv[1:]:
        serve_http(*sys.argv[1:])
    else:
        server.run()
