"""`serve`, an HTTP server that answers from recordings, and records what they lack."""
