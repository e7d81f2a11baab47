# What toolchain.yml leaves to each processor.
dependencies:
  - gcc_linux-64=13
  - gxx_linux-64=13
  - sysroot_linux-64=2.28
  - lerc=4.0.0=h27087fc_0 # for libtiff; later builds need a newer libstdc++ than glibc 2.28 has
