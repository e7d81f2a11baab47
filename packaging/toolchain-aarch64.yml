# What toolchain.yml leaves to each processor.
dependencies:
  - gcc_linux-aarch64=13
  - gxx_linux-aarch64=13
  - sysroot_linux-aarch64=2.28
  - lerc=4.0.0=h4de3ea5_0 # for libtiff; later builds need a newer libstdc++ than glibc 2.28 has
