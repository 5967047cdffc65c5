- id: reccli-prune
  name: prune unused recordings
  description: Delete tracked recordings whose test is gone.
  entry: reccli prune --hook
  language: python
  minimum_pre_commit_version: "3.2.0"
  # pre-commit passes no deleted files, and deleting a test is what orphans its recordings.
  always_run: true
  pass_filenames: false
  stages: [pre-commit, manual]

- id: reccli-normalize
  name: normalize recordings
  description: Make ids and times stable.
  entry: reccli normalize --hook
  language: python
  minimum_pre_commit_version: "3.2.0"
  exclude_types: [python, markdown, image]
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]

- id: reccli-redact
  name: redact recordings
  description: Remove credentials and private values.
  entry: reccli redact --hook
  language: python
  minimum_pre_commit_version: "3.2.0"
  exclude_types: [python, markdown, image]
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]

- id: reccli-check
  name: check recordings
  description: Report recordings that are broken, cut short, misnamed, misplaced or secret.
  entry: reccli check --hook
  language: python
  minimum_pre_commit_version: "3.2.0"
  exclude_types: [python, markdown, image]
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
