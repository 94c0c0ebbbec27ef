"""The tools' argument types: flat schemas that every host accepts, and lenient about how models write values."""

import secrets
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    WrapValidator,
    model_validator,
)

import forge_beliefs as forge
from forge_beliefs import v1


def _lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value


def _name_the_range(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        raise ValueError("must be a number from 0 to 1, such as 0.9") from None


Kind = Annotated[forge.Kind, BeforeValidator(_lower_case)]
AnyKind = Annotated[Literal[forge.Kind, "any"], BeforeValidator(_lower_case)]
Status = Annotated[Literal["resolved", "ignored", "investigating", "active"], BeforeValidator(_lower_case)]
Texts = Annotated[Sequence[str], BeforeValidator(_as_list)]
Confidence = Annotated[
    float | None,
    Field(ge=0, le=1),
    WrapValidator(_name_the_range),
    WithJsonSchema({"type": "number", "minimum": 0, "maximum": 1}),
]
MaybeTexts = Annotated[Texts | None, WithJsonSchema({"type": "array", "items": {"type": "string"}})]
MaybeFlag = Annotated[bool | None, WithJsonSchema({"type": "boolean"})]
MaybeNumber = Annotated[float | None, WithJsonSchema({"type": "number"})]
Count = Annotated[int, Field(ge=0, lt=2**32), WithJsonSchema({"type": "integer"})]


class Belief(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Kind
    statement: str
    id: str = Field("", description="Optional name to refer to it by.")
    depends_on: Texts = Field([], description="Ids of premises.")
    refutes: Texts = Field([], description="Ids of all the beliefs that this disproves.")
    confirms: Texts = Field([], description="Ids of those that it bears out.")
    reverts: Texts = Field([], description="Ids of actions that this one undoes.")
    claims: Texts = []
    confidence: Confidence = None
    source: str = Field("", description="Command or file.")
    sample: bool = Field(False, description="One run of something flaky.")
    read_only: MaybeFlag = Field(None, description="An action that changes nothing.")
    affects: Texts = Field([], description="Claim names an action can change.")
    author: str = ""

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, fields: Any) -> Any:
        return (
            {key: value for key, value in fields.items() if value is not None} if isinstance(fields, dict) else fields
        )

    def to_message(self) -> v1.NewBelief:
        message = forge.belief(
            self.kind,
            self.statement,
            id=self.id,
            claims=self.claims,
            because=self.depends_on,
            confidence=self.confidence,
            read_only=self.read_only,
            affects=self.affects,
            refutes=self.refutes,
            confirms=self.confirms,
            reverts=self.reverts,
            sample=self.sample,
            author=self.author,
        )
        if self.source and self.kind == "observation":
            message.source.measurement.tool = self.source
        elif self.source and self.kind == "action":
            message.source.execution.function = self.source
        elif self.source:
            message.source.documentation.citation = self.source
        return message


def to_messages(beliefs: list[Belief]) -> list[v1.NewBelief]:
    """Also ties each expectation to its action, which a model cannot name before the daemon has given it an id."""
    messages = [belief.to_message() for belief in beliefs]
    action = None
    for message in messages:
        if message.kind == v1.BELIEF_KIND_ACTION:
            action = message
        elif message.kind == v1.BELIEF_KIND_EXPECTATION and action is not None and not message.depends_on:
            action.id = action.id or f"act-{secrets.token_hex(3)}"
            message.depends_on.append(forge.edge(action, "causal"))
    return messages


# The item's schema goes inline, for some hosts reject a tool list with $ref in it.
Beliefs = Annotated[
    list[Annotated[Belief, WithJsonSchema(Belief.model_json_schema())]],
    BeforeValidator(_as_list),
    Field(min_length=1),
]
