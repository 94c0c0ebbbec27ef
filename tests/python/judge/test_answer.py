"""What is made of a model's reply."""

import json

import pytest
from forge.judge.answer import Answer, Conflict, Met, parse
from forge.judge.backend import UnjudgedError
from forge.judge.prompt import prompt_of

ANSWER = (
    '{"conflicts": [{"ids": ["b1", "b2"], "reason": "no {way}", "probability": 0.9}],'
    ' "met": [{"expectation": "b3", "observation": "b4"}]}'
)
WRAPPINGS = {
    "bare": "%s",
    "fence": "```json\n%s\n```",
    "prose": 'Note {"b1"} is odd, so:\n\n%s\nI hope {that} helps. {"tokens": 7}',
    "a draft before": '<think>Perhaps {"conflicts": []}? No.</think>%s',
    "byte order mark": "\ufeff%s",
}


@pytest.mark.parametrize("wrapping", WRAPPINGS.values(), ids=WRAPPINGS)
def test_the_answer_is_found_in_any_wrapping(wrapping):
    assert parse(wrapping % ANSWER) == Answer([Conflict(["b1", "b2"], "no {way}", 0.9)], [Met("b3", "b4")])


def test_what_is_not_essential_may_be_missing():
    assert parse('{"conflicts": [{"ids": [1, 2], "reason": ""}]}') == Answer([Conflict(["1", "2"], "", None)], [])


RUBBISH = {
    "nothing": "",
    "prose": "They contradict.",
    "the prompt": prompt_of([]),
    "an error": '{"error": "overloaded"}',
    "cut short": ANSWER[:-20],
    "nested deeply": '{"a":' * 100_000,
    "no list": '{"conflicts": "none"}',
    "no ids": '{"conflicts": [{"reason": "b1 and b2"}]}',
    "nested ids": '{"conflicts": [{"ids": [["b1"]], "reason": ""}]}',
    "a percentage": ANSWER.replace("0.9", "90"),
    "NaN": ANSWER.replace("0.9", "NaN"),
    "a boolean": ANSWER.replace("0.9", "true"),
    "half met": '{"conflicts": [], "met": ["b3"]}',
}


@pytest.mark.parametrize("reply", RUBBISH.values(), ids=RUBBISH)
def test_rubbish_is_not_taken_for_no_conflicts(reply):
    with pytest.raises(UnjudgedError, match="the reply"):
        parse(reply)


def test_the_reason_becomes_one_short_harmless_line():
    (conflict,) = parse(json.dumps({"conflicts": [{"ids": [], "reason": "a\n\x1b[2J\ud800b " + "c" * 999}]})).conflicts
    assert conflict.reason.startswith("a [2J b ccc")
    assert len(conflict.reason) <= 200
