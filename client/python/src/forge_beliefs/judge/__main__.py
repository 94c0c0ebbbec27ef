"""Lets forge-mcp start the judge with its own interpreter, whatever is on PATH."""

from forge_beliefs.judge.cli import main

main()
