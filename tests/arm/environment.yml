# The libraries that the tests link when they are cross-compiled for 64-bit Arm.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - giflib
  - libjpeg-turbo
  - libpng
  - libwebp-base
  - zlib
