"""All that a command shows: blocks and their writers, warnings and progress, and the options that commands share."""
