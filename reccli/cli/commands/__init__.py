"""The commands, one module each. A module declares its options, calls the workspace, and prints the result."""
