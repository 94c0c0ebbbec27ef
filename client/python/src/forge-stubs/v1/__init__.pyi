from forge_beliefs.v1 import *  # noqa: F403
