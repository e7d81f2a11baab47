# The DALI that these tests compare with. Its CPU pipelines run without a GPU.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - nvidia-dali-python=1.53
  - numpy
  - pillow
  - python-lmdb
  - pytest
