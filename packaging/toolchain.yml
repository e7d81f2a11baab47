# The toolchain of the portable wheel. Old enough that the wheel loads on glibc 2.28, a CUDA 12.0
# driver and Python 3.9; auditwheel bundles the libraries.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-nvcc=12.9
  - cuda-nvtx-dev=12.9
  - gcc_linux-64=13
  - gxx_linux-64=13
  - sysroot_linux-64=2.28
  - python=3.9

  - expat
  - giflib
  - lerc=4.0.0=h27087fc_0 # for libtiff; later builds need a newer libstdc++ than glibc 2.28 has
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
