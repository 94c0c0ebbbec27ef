from forge_beliefs.aio import *  # noqa: F403
