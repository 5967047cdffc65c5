"""The limits that keep a hostile or runaway file from exhausting the machine."""

import sys
from functools import cache

MIB = 1 << 20

FILE_BYTES = 512 * MIB
UNPACKED_BYTES = 256 * MIB  # all that one file decompresses to, its bodies included
REPLY_BYTES = 128 * MIB  # of one response that is received
REQUEST_BYTES = 64 * MIB  # of one request that `serve` receives
NESTING = 1024  # of JSON; orjson's own bound
YAML_NESTING = 1000  # libyaml's own bound
ALIAS_EXPANSION = 64 * MIB  # what YAML aliases may add to a file, in bytes as JSON, roughly


PATTERN_SECONDS = 5


def is_tight() -> bool:
    """Tell whether this process has a cap on its memory, such as `ulimit -v`, and has used half of it.

    At the cap Python raises MemoryError, but orjson crashes.
    """
    cap = _cap()
    if cap is None:
        return False
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 > cap / 2


@cache
def _cap() -> int | None:
    if sys.platform != "linux":  # no other system enforces one
        return None
    import resource

    caps = {resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)}
    return min(caps - {resource.RLIM_INFINITY}, default=None)
