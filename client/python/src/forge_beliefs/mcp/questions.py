"""Fits a reply's question into its budget. The daemon has shortened the statements, but ids and JSON add to them."""

import json
import re

from forge_beliefs import Result
from forge_beliefs.mcp.reply import Related, Reply

_MOST_TOKENS = 150
_TOKENS_OF_FRAME = 8  # The keys and brackets around the question, and around each belief.
_SHORTEST_STATEMENT = 24
# At least as many pieces as common tokenizers make: short words, pairs of digits or capitals, and any other byte.
_TOKEN = re.compile(rb" [A-Za-z][a-z]{0,5}|[a-z]{1,4}| ?[A-Z]{1,2}| ?[0-9]{1,2}| ?.", re.DOTALL)


def ask(reply: Reply, result: Result) -> None:
    if not result.related:
        return
    # The belief is recorded by now, so the answer goes to another tool.
    reply.question = f"{result.question[:-1]} with settle."
    reply.related = [Related(id=each.id, statement=each.statement) for each in result.related]
    while len(reply.related) > 1 and _cost(reply) > _MOST_TOKENS:
        longest = max(reply.related, key=lambda each: _tokens(each.statement))
        if len(longest.statement.encode()) > _SHORTEST_STATEMENT:
            longest.statement = f"{longest.statement[:-2].rstrip()}…"
        else:
            reply.related.pop()


def _cost(reply: Reply) -> int:
    parts = [reply.question, *(each.id + " " + each.statement for each in reply.related)]
    return sum(_tokens(part) + _TOKENS_OF_FRAME for part in parts)


def _tokens(text: str) -> int:
    return len(_TOKEN.findall(json.dumps(text, ensure_ascii=False)[1:-1].encode()))
