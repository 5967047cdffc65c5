"""The editing commands: `edit`, `replace`, `drop`, `set`, `unset`, `normalize`, `redact`, `rekey` and `mv`."""
