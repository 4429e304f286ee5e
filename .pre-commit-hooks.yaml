- id: assetdb-check
  name: assetdb check
  description: Checks the staged GUIDs, sidecars and references. Needs assetdb on the PATH.
  language: system
  # The staged tree, because a sidecar that was never added is still on the disk.
  entry: sh -c 'exec assetdb check --at "$(git write-tree)" "$@"' sh
  pass_filenames: false
  # A commit that only deletes files can break references too.
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
