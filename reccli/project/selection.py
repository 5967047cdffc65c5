"""Decides which recordings an option such as `--test` selects."""

import os
import re
from dataclasses import replace

from reccli.errors import ReccliError
from reccli.model.node_ids import NodeId
from reccli.project import load
from reccli.recording.reading import Recording
from reccli.wire import encoding


def is_of_test(wanted: str, recording: Recording) -> bool:
    """Tell whether `--test` selects a recording: by a part of its test's id or of its path, or by a cassette's test."""
    if is_part_of(wanted, recording.test_id or recording.file):
        return True
    test, cassette = NodeId.parse(wanted), recording.ownership().cassette
    if cassette and not test.parameters:
        cassette = replace(cassette, parameters="")
    return cassette is not None and (cassette.is_named_after(test) or cassette.is_within(test))


def may_be_of_test(wanted: str, path: str) -> bool:
    """Tell whether a file has to be parsed for `--test`: its path or its text holds a word of the test's name."""
    name = (wanted, *NodeId.parse(wanted).names)[-1]
    if name.endswith(".py"):
        name = os.path.basename(name).removesuffix(".py")
    word = max(re.findall(r"[a-z\d_]+", name.lower()), key=len, default="")  # no recorder escapes these
    if word in path.lower() or not os.path.isfile(path):
        return True
    try:
        return word.encode() in encoding.plain(load.read_bytes(path, named=False)).lower()
    except ReccliError:  # which loading it will report
        return True


def is_part_of(part: str, *names: str | None) -> bool:
    """Tell whether an option's text is in any of the names, in upper or lower case."""
    return any(part.lower() in name.lower() for name in names if name)
