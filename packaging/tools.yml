# What builds the conda package, and checks the release workflow.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - actionlint
  - rattler-build
  - shellcheck
