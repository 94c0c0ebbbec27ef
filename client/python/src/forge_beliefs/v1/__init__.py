"""Every message and enum value of the API, as generated from the proto files, whose comments document them."""

# ruff: noqa: F403
from forge_beliefs.v1.belief_pb2 import *
from forge_beliefs.v1.belief_service_pb2 import *
from forge_beliefs.v1.commit_pb2 import *
from forge_beliefs.v1.contradiction_pb2 import *
from forge_beliefs.v1.contradiction_service_pb2 import *
from forge_beliefs.v1.error_pb2 import *
from forge_beliefs.v1.session_service_pb2 import *
