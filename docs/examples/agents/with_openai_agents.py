"""An OpenAI Agents SDK agent with Forge's tools: with_openai_agents.py [MODEL]. It needs openai-agents."""

import asyncio
import sys

from agents import Agent, Model, RunConfig, Runner, ToolCallOutputItem, function_tool
from agents.mcp import MCPServerStdio
from agents.testing import ScriptedModel, assistant_message, function_call
from task import FORGE_MCP, SCRIPTED_ANSWER, SCRIPTED_CALLS, TASK, measure_rms, normalize_weights


def scripted_model() -> Model:
    calls = [[function_call(name, args, call_id=str(turn))] for turn, (name, args) in enumerate(SCRIPTED_CALLS)]
    return ScriptedModel([*calls, [assistant_message(SCRIPTED_ANSWER)]])


async def main(model: str | Model) -> None:
    async with MCPServerStdio(FORGE_MCP, client_session_timeout_seconds=60) as forge:
        tools = [function_tool(normalize_weights), function_tool(measure_rms)]
        agent = Agent(name="debugger", model=model, tools=tools, mcp_servers=[forge])
        result = await Runner.run(agent, TASK, run_config=RunConfig(tracing_disabled=True))
    outputs = [item.output for item in result.new_items if isinstance(item, ToolCallOutputItem)]
    print(*(each["text"] if isinstance(each, dict) else each for each in outputs), result.final_output, sep="\n\n")


asyncio.run(main(sys.argv[1] if sys.argv[1:] else scripted_model()))
