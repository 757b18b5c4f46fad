"""Tries `hunkmail mcp` with the protocol's official Python client.

Usage: check.py HUNKMAIL ARCHIVE, where ARCHIVE has the demo's mail.
"""

import asyncio
import json
import subprocess
import sys
from typing import Any

from jsonschema import Draft202012Validator
from mcp import Client, MCPError, StdioServerParameters
from mcp.types import INVALID_PARAMS, CallToolResult, TextContent

# A call of each tool, and the arguments of the command that must give the same.
CALLS: dict[str, tuple[dict[str, Any], list[str]]] = {
    "search": ({"query": "added:period", "limit": 2}, ["added:period"]),
    "show": ({"ref": "80cd7e5", "comments": True}, ["80cd7e5", "--comments"]),
    "thread": ({"ref": "80cd7e5", "bodies": True}, ["80cd7e5", "--bodies"]),
    "series": ({"ref": "80cd7e5", "diff": ".."}, ["80cd7e5", "--diff"]),
    "dig": ({"ref": "80cd7e5"}, ["80cd7e5"]),
    "blame": ({"path": "src/light/lens.c"}, ["src/light/lens.c"]),
    "stats": ({"by": "year", "limit": 1}, ["--by=year"]),
}


def text_of(result: CallToolResult) -> str:
    [content] = result.content
    assert isinstance(content, TextContent)
    return content.text


async def all_pages(client: Client, tool: str, arguments: dict[str, Any]) -> list[Any]:
    results: list[Any] = []
    while True:
        result = await client.call_tool(tool, arguments)
        assert not result.is_error, result
        answer = json.loads(text_of(result))
        results += answer["quoted_results"]
        if answer["next_cursor"] is None:
            return results
        arguments = {**arguments, "cursor": answer["next_cursor"]}


def printed(command: list[str]) -> list[Any]:
    ran = subprocess.run([*command, "--format=json"], capture_output=True, check=True)
    return [json.loads(line) for line in ran.stdout.splitlines()]


async def check(hunkmail: list[str], mode: str, version: str) -> None:
    server = StdioServerParameters(command=hunkmail[0], args=[*hunkmail[1:], "mcp"])
    async with Client(server, mode=mode, read_timeout_seconds=60) as client:
        assert client.protocol_version == version, client.protocol_version
        assert "quoted data" in (client.instructions or "")

        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == list(CALLS)
        for tool in tools:
            assert tool.annotations and tool.annotations.read_only_hint
            arguments, flags = CALLS[tool.name]
            Draft202012Validator.check_schema(tool.input_schema)
            Draft202012Validator(tool.input_schema).validate(arguments)
            results = await all_pages(client, tool.name, arguments)
            assert results, tool.name
            assert results == printed([*hunkmail, tool.name, *flags]), tool.name

        mistake = await client.call_tool("search", {"query": "autor:ada"})
        assert mistake.is_error and "author:" in text_of(mistake), mistake
        try:
            await client.call_tool("forget", {})
        except MCPError as error:
            assert error.code == INVALID_PARAMS
        else:
            raise AssertionError("an unknown tool was called")

        # More calls than the server runs at once, of which the client gives some up.
        search = CALLS["search"][0]
        calls = [
            asyncio.create_task(all_pages(client, "search", search)) for _ in range(12)
        ]
        await asyncio.sleep(0)
        for call in calls[:4]:
            call.cancel()
        first, *others = await asyncio.gather(*calls[4:])
        assert all(other == first for other in others)
    print(f"ok: protocol {version}")


if __name__ == "__main__":
    program, archive = sys.argv[1:]
    asyncio.run(check([program, "-C", archive], "legacy", "2025-11-25"))
    asyncio.run(check([program, "-C", archive], "auto", "2026-07-28"))
