"""Keeps the recordings of a model that would lose them all, since its configuration most likely did not run."""

from collections import Counter
from collections.abc import Collection, Sequence

from reccli.prune.exchanges import Unplayed
from reccli.prune.verdicts import Need, Proof, Verdict

# A test that is gone from the source is gone in every configuration.
_DEPENDS_ON_THE_CONFIGURATION = (Proof.COLLECTION, Proof.TRACES)


def find(verdicts: Sequence[Verdict], unplayed: Sequence[Unplayed]) -> dict[str, int]:
    """Return each model that would have no recording left, with the number of files that it would go from."""
    going: Counter[str] = Counter()
    staying: set[str] = set()
    shortened = {each.verdict.candidate.path: each for each in unplayed}
    for verdict in verdicts:
        candidate = verdict.candidate
        if verdict.proof in _DEPENDS_ON_THE_CONFIGURATION:
            going.update(candidate.models)
        elif candidate.path in shortened:
            going.update(shortened[candidate.path].lost_models)
            staying.update(candidate.models - shortened[candidate.path].lost_models)
        elif not verdict.proof and not candidate.ownership.shared:
            staying.update(candidate.models)
    return {model: count for model, count in sorted(going.items()) if model not in staying}


def spare(verdict: Verdict, models: Collection[str]) -> Verdict:
    lost = verdict.candidate.models.intersection(models)
    if lost and verdict.proof in _DEPENDS_ON_THE_CONFIGURATION:
        return verdict.in_doubt(f"{verdict.reason}, but no recording of {min(lost)} would be left", Need.CONFIGURATION)
    return verdict
