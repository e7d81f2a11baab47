# On conda-forge, its pinnings give all of these but the last.
c_compiler_version: ["13"]
cxx_compiler_version: ["13"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
python_min: ["3.11"]
cuda_compiler: [cuda-nvcc]
cuda_compiler_version: [None, "12.9"]
gpu_architectures: [all]
