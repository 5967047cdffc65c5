"""Carries out `check`: examines every recording, and holds the findings against the baseline."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from reccli.check import findings
from reccli.check.findings import CODES, Checks, FileReport
from reccli.errors import Damaged, ReccliError, Unread
from reccli.evidence.source.quoted_values import QuotedValues
from reccli.project import baseline
from reccli.project.settings import SettingsFinder, is_listed_for_normalizing
from reccli.project.workspace import Workspace
from reccli.recording.reading import Recording
from reccli.secrets.policies import policy_from


class Inspection:
    """The findings of one run of `check`, the gravest first."""

    def __init__(
        self,
        workspace: Workspace,
        *,
        select: Sequence[str] = (),
        ignore: Sequence[str] = (),
        traces: Sequence[str] = (),
        use_baseline: bool = True,
        will_write: bool = False,
        hook: bool = False,
    ) -> None:
        is_live = _read_liveness(workspace, traces)
        self.baseline = baseline.Baseline(workspace.root)
        if use_baseline:
            self.baseline = baseline.load(workspace.root, will_write=will_write)
        self._checks_for = partial(_checks_for, workspace.settings, select, ignore, hook)
        quoted = QuotedValues(workspace.project)
        reports = [
            findings.excuse_quoted_values(report, quoted.find) for report in _examine_all(workspace, self._checks_for)
        ]
        self.files = [report.file for report in reports]
        self.findings = findings.conclude(reports, exists=os.path.lexists, is_live=is_live)
        self.new_findings = [finding for finding in self.findings if not self.baseline.accepts(finding)]

    def write_baseline(self) -> None:
        """Accept all of the findings, so that later runs report only new ones."""
        checked = {os.path.abspath(file) for file in self.files}
        self.baseline.update(self.findings, lambda path, code: path in checked and code in self._checks_for(path).codes)
        self.baseline.save()


def _read_liveness(workspace: Workspace, traces: Sequence[str]) -> Callable[[str, str | None], bool | None]:
    if not traces:
        return lambda _path, _test: None
    from reccli.evidence.runs import read_traces  # the hook has no traces, and this is a tenth of its start-up

    return read_traces(workspace, traces).is_live


def _checks_for(
    settings: SettingsFinder, select: Sequence[str], ignore: Sequence[str], hook: bool, path: str
) -> Checks:
    nearest = settings.for_file(path)
    asks_for_all_cassettes = not hook and "not-normalized" in findings.codes(select)
    if not select:
        select = nearest.check_select
        ignore = [*ignore, *nearest.check_ignore]
    return Checks(
        codes=findings.codes(select or CODES) - findings.codes(ignore),
        policy=policy_from(nearest),
        shared_folders=[nearest.absolute(folder) for folder in nearest.shared_folders],
        normalizes_cassettes=asks_for_all_cassettes or is_listed_for_normalizing(settings, path),
        selected=findings.codes(select),
    )


def _examine_all(workspace: Workspace, checks_for: Callable[[str], Checks]) -> Iterator[FileReport]:
    unread = []
    for result, is_named in workspace.attempt_each(partial(_examine, checks_for)):
        if isinstance(result, Damaged):
            yield findings.examine_damaged(checks_for(result.file or ""), result)
        elif isinstance(result, Unread):
            yield findings.examine_unread(checks_for(result.file or ""), result)
            unread.append(str(result))
            if is_named:
                workspace.reporter.pass_over(result)
        elif isinstance(result, ReccliError):
            workspace.reporter.fail(result)
        elif result is not None:
            yield result
    workspace.reporter.warn_of_many(unread)


def _examine(checks_for: Callable[[str], Checks], recording: Recording) -> FileReport:
    return findings.examine(checks_for(recording.file), recording)
