"""A model's side of forge-mcp."""

from harness import SCRIPTS
from mcp import Client, StdioServerParameters


class Agent:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        """Returns the structured reply, with its text under "text"."""
        result = await self.client.call_tool(tool, arguments)
        [content] = result.content
        assert not result.is_error, content.text
        return {**result.structured_content, "text": content.text}

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text

    async def record(self, kind, statement, **fields):
        return await self.call("record", beliefs=[{"kind": kind, "statement": statement, **fields}])


def command(daemon, author="model"):
    return [str(SCRIPTS / "forge-mcp"), "--server", daemon.address, "--session", "test", "--author", author]


def over_stdio(daemon, author="model"):
    program, *arguments = command(daemon, author)
    return Client(StdioServerParameters(command=program, args=arguments))
