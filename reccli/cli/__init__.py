"""The table of commands, start-up, signals and the error boundary. Each command itself lies in its feature's folder."""
