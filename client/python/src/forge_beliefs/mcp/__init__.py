"""forge-mcp, which gives a model one Forge session as tools. It needs the package's `mcp` extra."""
