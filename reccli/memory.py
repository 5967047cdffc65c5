"""Under a cap such as `ulimit -v`, Python raises MemoryError, but orjson crashes. It is kept well away from the cap."""

import sys
from functools import cache


def is_tight() -> bool:
    """Whether this process has a cap on its memory, and has used half of it."""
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
