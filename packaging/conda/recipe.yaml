# `make sdist` fills in the words between @ signs, and puts the result in dist/conda.
schema_version: 1

context:
  version: "@VERSION@"
  build_number: 0
  cuda: ${{ cuda_compiler_version != "None" }}

package:
  name: headrace
  version: ${{ version }}

source:
  url: "@DOWNLOADS@/headrace-${{ version }}.tar.gz"
  sha256: "@SHA256@"

build:
  # The CUDA variant needs nothing more at run time, and works with no GPU, so it comes first.
  number: ${{ build_number + 100 if cuda else build_number }}
  string: ${{ "cuda" if cuda else "cpu" }}_h${{ hash }}_${{ build_number }}
  skip: not linux
  python:
    version_independent: true
    entry_points:
      - headrace = headrace.cli:main
  script:
    - export CMAKE_BUILD_PARALLEL_LEVEL=$CPU_COUNT
    - export CMAKE_ARGS="$CMAKE_ARGS -DHEADRACE_FFMPEG=ON -DHEADRACE_CUDA=${{ "ON" if cuda else "OFF" }}"
    - if: cuda
      then: export CMAKE_ARGS="$CMAKE_ARGS -DHEADRACE_NVDEC=ON -DHEADRACE_CUDA_ARCHITECTURES=${{ gpu_architectures }}"
    - $PYTHON -m pip install . -vv --no-deps --no-build-isolation

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake
    - ninja
    - if: cuda
      then: ${{ compiler("cuda") }}
    - if: build_platform != target_platform
      then:
        - cross-python_${{ target_platform }}
        - python
  host:
    - python ${{ python_min }}.*
    - python-abi3 ${{ python_min }}.*
    - pip
    - scikit-build-core >=0.11
    - cfitsio
    - expat
    - ffmpeg
    - giflib
    - libcurl
    - libdeflate
    - libiconv
    - libjpeg-turbo
    - libpng
    - libsndfile
    - libtiff
    - libwebp-base
    - lmdb
    - lz4-c
    - openjpeg
    - rapidjson
    - xxhash
    - zlib
    - if: cuda
      then:
        - cuda-nvtx-dev ${{ cuda_compiler_version }}.*
        - ffnvcodec-headers
  run:
    - python
    - cloudpickle >=2
    - numpy >=1.23
    - pillow >=9.1
    - tqdm
  ignore_run_exports:
    # Nothing of CUDA's is linked: the kernels are loaded by the driver.
    by_name: [cuda-nvtx, cuda-version, xxhash]

tests:
  - python:
      imports: [headrace]
      pip_check: true
  - script:
      - headrace doctor
      - headrace demo --seconds 1

about:
  homepage: "@HOMEPAGE@"
  summary: A data-loading engine for deep learning that runs DALI programs
  license: Apache-2.0 AND BSD-2-Clause AND MIT
  license_file:
    - LICENSE
    - packaging/licenses/nv-codec-headers.txt
    - packaging/licenses/rapidjson.txt
    - packaging/licenses/xxhash.txt
