"""Where containers and dialects meet: bytes to a `Recording`, and an edited `Recording` back to bytes. No I/O."""
