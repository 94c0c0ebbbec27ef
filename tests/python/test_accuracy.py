"""The accuracy figures in the docs are those of the code as it is."""

import subprocess
import sys
from pathlib import Path

MAIN = Path(__file__).parents[1] / "accuracy/main.py"


def test_the_tables_that_need_no_download_are_current():
    tables = ["headline", "questions", "rules", "patterns", "judge", "dead-ends"]
    done = subprocess.run([sys.executable, MAIN, "--check", *tables], capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"run {MAIN}\n{done.stdout}{done.stderr}"
