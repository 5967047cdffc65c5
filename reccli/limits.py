"""Bounds that keep a hostile or runaway file from exhausting the machine."""

MIB = 1 << 20

FILE_BYTES = 512 * MIB
UNPACKED_BYTES = 256 * MIB  # all that one file decompresses to, its bodies included
NESTING = 1024  # of JSON; orjson's own bound
YAML_NESTING = 1000  # libyaml's own bound
ALIAS_EXPANSION = 64 * MIB  # what YAML aliases may add to a file, in bytes as JSON, roughly


PATTERN_SECONDS = 5
