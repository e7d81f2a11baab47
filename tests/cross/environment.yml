# The libraries that the tests link when they are cross-compiled.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - expat
  - giflib
  - libcurl
  - libdeflate
  - libjpeg-turbo>=3
  - libpng
  - libsndfile>=1.2
  - libtiff>=4.5
  - libwebp-base
  - lmdb
  - lz4-c
  - openjpeg>=2.5
  - zlib
