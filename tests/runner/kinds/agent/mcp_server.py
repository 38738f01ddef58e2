"""An MCP server on the official SDK: over stdio, or over HTTP on the listening socket that it is given."""

import os
import socket
import sys

from mcp.server.mcpserver import MCPServer

server = MCPServer("shop")


@server.tool()
def price(item: str) -> str:
    """Get the price of an item."""
    euros = {"tea": 42}[item.lower()]
    return f"{item} costs {euros} euros"


@server.tool()
def variables() -> str:
    """List the server's environment variables."""
    return " ".join(os.environ)


if sys.argv[1:]:
    import uvicorn

    config = uvicorn.Config(server.streamable_http_app(), log_level="error")
    uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
else:
    server.run()
