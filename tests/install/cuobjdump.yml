# EasyBuild's sanity check runs this part of the CUDA toolkit, which slim installs lack.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-cuobjdump
