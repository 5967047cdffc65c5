"""Decides which recordings an option such as `--test` selects."""

from dataclasses import replace

from reccli.model.node_ids import NodeId
from reccli.project import load
from reccli.recording.reading import Recording


def is_of_test(wanted: str, recording: Recording) -> bool:
    """Tell whether `--test` selects a recording: by a part of its test's id or of its path, or by a cassette's test."""
    if is_part_of(wanted, recording.test_id or recording.file):
        return True
    test, cassette = NodeId.parse(wanted), recording.ownership().cassette
    if cassette and not test.parameters:
        cassette = replace(cassette, parameters="")
    return cassette is not None and cassette.is_named_after(test)


def may_be_of_test(wanted: str, path: str) -> bool:
    """Tell whether a file has to be read for `--test`. Its path or first bytes may name another test."""
    owner = load.likely_owner(path)
    if owner is None:
        return True
    return any(is_part_of(part, owner.test_id or path) for part in (wanted, *NodeId.parse(wanted).names[-1:]))


def is_part_of(part: str, *names: str | None) -> bool:
    """Tell whether an option's text is in any of the names, in upper or lower case."""
    return any(part.lower() in name.lower() for name in names if name)
