"""The tools' argument types: flat schemas that every host accepts, and lenient about how models write values."""

import secrets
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

import forge
from forge import v1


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
Texts = Annotated[list[str], BeforeValidator(_as_list)]
Confidence = Annotated[
    float | None,
    Field(ge=0, le=1),
    WrapValidator(_name_the_range),
    WithJsonSchema({"type": "number", "minimum": 0, "maximum": 1}),
]
MaybeTexts = Annotated[Texts | None, WithJsonSchema({"type": "array", "items": {"type": "string"}})]
MaybeFlag = Annotated[bool | None, WithJsonSchema({"type": "boolean"})]
BeliefId = Annotated[str, Field(description="A belief's id.")]
Reason = Annotated[str, Field(description="Why, in a sentence. Other agents read it.")]
Cursor = Annotated[str, Field(description="From the previous reply, to get the next page.")]


class Belief(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Kind
    statement: str = Field(description="One fact in plain words, with its numbers and units.")
    claims: Texts = Field([], description='The same fact in claim notation, such as ["queue.depth[shard=2] = 130"].')
    depends_on: Texts = Field(
        [], description="Ids of its premises. By default an expectation rests on the action before it in this call."
    )
    id: str = Field("", description="A short id of your choosing, so that others in this call can depend on it.")
    confidence: Confidence = Field(None, description="Leave it out unless unsure. Under 0.7 it raises no alarm.")
    source: str = Field("", description="The command, file or document that it came from.")
    read_only: MaybeFlag = Field(None, description="For an action: true if it changed nothing, as a test run.")
    affects: Texts = Field([], description="For an action: the claim names that it can have changed, if not all.")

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
    Field(min_length=1, description="In the order in which they happened. All are stored, or none."),
]
