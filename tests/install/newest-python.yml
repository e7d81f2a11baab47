# The newest Python that the wheel is tried on.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.14
  - python-gil
