"""`forge-judge`: a client that has a language model look for the conflicts that nobody has recorded."""

import os

# Nothing leaves the machine unless the user asks. These libraries report usage by default, and look here on import.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
