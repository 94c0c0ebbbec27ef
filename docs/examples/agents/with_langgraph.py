"""A LangGraph agent with Forge's tools: with_langgraph.py [PROVIDER:MODEL]. It needs langchain[mcp]."""

import asyncio
import sys
from typing import Any, Self

from langchain.agents import create_agent
from langchain.mcp import MCPAdapter
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from task import FORGE_MCP, SCRIPTED_ANSWER, SCRIPTED_CALLS, TASK, measure_rms, normalize_weights


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, *tools: Any, **options: Any) -> Self:
        return self


def scripted_model() -> ScriptedModel:
    calls = [{"name": name, "args": args, "id": str(turn)} for turn, (name, args) in enumerate(SCRIPTED_CALLS)]
    return ScriptedModel(messages=iter([*(AIMessage("", tool_calls=[call]) for call in calls), SCRIPTED_ANSWER]))


async def main(model: str | ScriptedModel) -> None:
    async with MCPAdapter({"mcpServers": {"forge": FORGE_MCP}}) as forge:
        agent = create_agent(model, [normalize_weights, measure_rms, *await forge.list_tools()])
        result = await agent.ainvoke({"messages": [{"role": "user", "content": TASK}]})
    print(*(message.text for message in result["messages"] if message.text), sep="\n\n")


asyncio.run(main(sys.argv[1] if sys.argv[1:] else scripted_model()))
