"""Tell Forge what you believe while you debug, and hear at once when it cannot all hold.

>>> import forge_beliefs as forge
>>> session = forge.connect("weights")
>>> action = session.did("normalize_weights() called on all layers")
>>> session.expect("All layers have RMS ≈ 1.0", after=action)
>>> session.observe("Layer 2 has RMS 1.62").verdict
'halt'

`forge.aio` has the same calls for asyncio, and `forge.v1` the messages that they return.
"""

from forge_beliefs import aio, v1
from forge_beliefs._blocking import Client, Session, connect
from forge_beliefs._config import Options
from forge_beliefs._errors import (
    AccessDeniedError,
    AlreadyExistsError,
    ArgumentTypeError,
    CycleError,
    ForgeError,
    InvalidArgumentError,
    LimitExceededError,
    NotFoundError,
    StaleRevisionError,
    UnavailableError,
    WrongStateError,
)
from forge_beliefs._inputs import belief, edge
from forge_beliefs._names import Kind, Severity, Verdict, name_of
from forge_beliefs._results import (
    BatchResult,
    BeliefResult,
    ContradictionResult,
    InvestigationResult,
    Result,
    RunResult,
)

__all__ = [
    "AccessDeniedError",
    "AlreadyExistsError",
    "ArgumentTypeError",
    "BatchResult",
    "BeliefResult",
    "Client",
    "ContradictionResult",
    "CycleError",
    "ForgeError",
    "InvalidArgumentError",
    "InvestigationResult",
    "Kind",
    "LimitExceededError",
    "NotFoundError",
    "Options",
    "Result",
    "RunResult",
    "Session",
    "Severity",
    "StaleRevisionError",
    "UnavailableError",
    "Verdict",
    "WrongStateError",
    "aio",
    "belief",
    "connect",
    "edge",
    "name_of",
    "v1",
]
