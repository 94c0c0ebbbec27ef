from forge_beliefs import *  # noqa: F403
