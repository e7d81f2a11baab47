# The toolchain of the portable wheel. Old enough that the wheel loads on glibc 2.28, a CUDA 12.0
# driver and Python 3.9; auditwheel bundles the libraries. The compilers are in the files beside it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-nvcc=12.9
  - cuda-nvtx-dev=12.9
  - python=3.9

  - expat
  - ffnvcodec-headers=12.2
  - giflib
  - libcurl # for its header
  - libdeflate
  - libjpeg-turbo>=3
  - libpng
  - libsndfile>=1.2
  - libtiff>=4.5
  - libwebp-base
  - lmdb
  - lz4-c
  - openjpeg>=2.5
  - rapidjson
  - xxhash
  - zlib

  - auditwheel
  - cmake
  - ninja
  - patchelf
  - pip
  - scikit-build-core
  - wheel
