# The steps of check-all that install the package. Each ends with try_installed.

readonly OLDEST_PYTHON=3.9 MOST_IMPORT_MS=100

# Makes a new virtual environment with the given interpreter, enters it and runs `pip install`.
install_afresh() {
    unset PYTHONPATH
    "$1" -m venv --clear "$WORK/venv"
    source "$WORK/venv/bin/activate"
    pip install --quiet --no-compile "${@:2}"
}

# Runs the doctor and the demo outside the checkout. The arguments go before each command.
try_installed() (
    unset PYTHONPATH
    cd "$(mktemp -d "$OUTSIDE/run.XXXX")"
    "$@" headrace doctor
    "$@" headrace demo --seconds 1
)

# The doctor passes without an optional feature, so a route that promises one asks for it.
expect_feature() {
    local name=$1 text=$2
    "${@:3}" headrace doctor --json | grep -F -A 2 "\"$name\": {" | grep -F "$text" ||
        fail "the feature $name is not '$text'"
}

# In processor time, and the best of several, so that a busy machine gives the same verdict. The
# first import writes the bytecode that an ordinary `pip install` would have.
check_import_time() {
    unset PYTHONDONTWRITEBYTECODE
    local program='import numpy, time
start = time.thread_time()
import headrace
print(round(1000 * (time.thread_time() - start)))'
    local best=$(for _ in 1 2 3 4 5; do python -c "$program"; done | sort -n | sed -n 1p)
    say "import headrace takes $best ms beyond NumPy"
    ((best < MOST_IMPORT_MS))
}

# In one process with the copies of the same libraries that Pillow and OpenCV bundle.
check_coexistence() {
    pip install --quiet opencv-python-headless
    for modules in "cv2, PIL.Image, headrace.cli" "headrace.cli, PIL.Image, cv2"; do
        python -c "import sys, numpy, $modules
for ending in '.jpg', '.png', '.tiff', '.webp':
    file = cv2.imencode(ending, numpy.zeros((64, 64, 3), 'u1'))[1]
    pipe = headrace.Pipeline(1, 1, None)
    with pipe:
        pipe.set_outputs(headrace.fn.decoders.image(headrace.fn.external_source(lambda: [file])))
    assert numpy.array_equal(pipe.run()[0].as_array()[0], cv2.imdecode(file, cv2.IMREAD_COLOR))"
    done
}

# `auditwheel show` has no --exclude, so the modules that link the host's FFmpeg are taken out.
audit_wheel() (
    export PATH=$TOOLCHAIN/bin:$PATH
    folder=$(mktemp -d "$OUTSIDE/audit.XXXX")
    wheel unpack dist/headrace-*.whl --dest "$folder" > /dev/null
    rm "$folder"/*/headrace/libheadrace_ffmpeg*.so
    wheel pack "$folder"/*/ --dest-dir "$folder" > /dev/null
    auditwheel show "$folder"/*.whl | tr '\n' ' ' | grep -oE 'platform tag: +"manylinux_2_(1[0-9]|2[0-8])_\w+"'
)

step_wheel() {
    packaging/build-wheel
    audit_wheel
    scripts/conda-env build/envs/newest-python tests/install/newest-python.yml
    for python in "$TOOLCHAIN/bin/python$OLDEST_PYTHON" build/envs/newest-python/bin/python; do
        install_afresh "$python" --only-binary :all: dist/headrace-*.whl
        try_installed env PATH="$WORK/venv/bin" # where there is no compiler
        check_import_time
    done
    expect_feature "GPU kernels" "for compute capability"
    check_coexistence
}

step_portable() {
    packaging/build-wheel
    install_afresh "$TOOLCHAIN/bin/python" dist/headrace-*.whl -r scripts/requirements/test.txt
    scripts/with-gpu-or-emulator build/test python -m pytest -n auto -q tests/python
}

step_tensorflow() {
    packaging/build-wheel
    scripts/test-tensorflow --wheel dist/headrace-*.whl oldest 2.11 2.16 newest
}

step_no-nvcc() {
    install_afresh python . --config-settings cmake.define.HEADRACE_CUDA=OFF \
        -r scripts/requirements/test.txt
    try_installed
    python -m pytest -n auto -q -m "not gpu" tests/python
}

step_install() {
    install_afresh python . --config-settings cmake.define.HEADRACE_CUDA=ON
    try_installed
}

# With clang and the user's flags, and with no network.
step_sdist() {
    scripts/setup clang
    packaging/build-sdist
    install_afresh python -r scripts/requirements/build.txt cloudpickle numpy pillow tqdm
    CC=clang CXX=clang++ CFLAGS="${CFLAGS:-} -frecord-gcc-switches" \
        CMAKE_ARGS="-DHEADRACE_CUDA=OFF -DHEADRACE_WERROR=ON" \
        offline pip install --quiet --no-index --no-build-isolation dist/headrace-*.tar.gz \
        -C install.strip=false # which would remove the record of the flags
    readelf --string-dump .GCC.command.line "$WORK"/venv/lib/*/site-packages/headrace/libheadrace.so |
        grep -c clang > /dev/null || fail "CC or CFLAGS was not honoured"
    try_installed
}

step_git() {
    CMAKE_ARGS=-DHEADRACE_CUDA=OFF install_afresh python "git+file://$PWD"
    try_installed
}

# Configuring with the given options must fail, and give the reason.
expect_refusal() {
    local reason=$1 said
    if said=$(cmake -S . -B "$(mktemp -d "$OUTSIDE/refused.XXXX")" "${@:2}" 2>&1); then
        fail "CMake accepted ${*:2}"
    fi
    grep -F "$reason" <<< "$said"
}

step_cmake() {
    expect_refusal "HEADRACE_CUDA is on" -DHEADRACE_CUDA=ON -DHEADRACE_NVCC=
    expect_refusal "HEADRACE_CUDA is on" -DHEADRACE_CUDA_ARCHITECTURES=9.0 -DHEADRACE_NVCC=
    expect_refusal "HEADRACE_FFMPEG is on" -DHEADRACE_FFMPEG=ON -DHEADRACE_FFMPEG_PREFIXES="$OUTSIDE"
    expect_refusal "HEADRACE_NVDEC is on" -DHEADRACE_NVDEC=ON -DNVCODEC_INCLUDE_DIR=
    expect_refusal "liblmdb-dev" -DLMDB_LIBRARY=

    offline cmake -S . -B "$WORK/cmake" -G Ninja -DHEADRACE_CUDA=OFF | grep -A 30 -e '-- Headrace'
    if grep Python_EXECUTABLE "$WORK/cmake/CMakeCache.txt"; then
        fail "the C library's build looked for Python"
    fi
    offline cmake --build "$WORK/cmake"
    CMAKE=cmake CC=${CC:-cc} CFLAGS=${CFLAGS:-} tests/install/check "$WORK/cmake"
}

# rattler-build runs the recipe's own tests too. Without ARCHITECTURES it builds the CPU variant.
step_conda() {
    use_release_tools
    packaging/build-sdist
    local variant=(--variant cuda_compiler_version=None)
    if [[ -n ${ARCHITECTURES:-} ]]; then
        variant=(--variant cuda_compiler_version=12.9 --variant gpu_architectures="${ARCHITECTURES// /;}")
    fi
    unset PYTHONPATH CMAKE_{C,CXX}_COMPILER_LAUNCHER
    rattler-build build --recipe dist/conda --output-dir "$OUTSIDE/channel" --channel conda-forge \
        --package-format conda:1 "${variant[@]}"
    micromamba create --quiet --yes --prefix "$OUTSIDE/conda" --override-channels \
        --channel "$OUTSIDE/channel" --channel conda-forge headrace
    try_installed env PATH="$OUTSIDE/conda/bin"
    expect_feature FFmpeg '"ok"' env PATH="$OUTSIDE/conda/bin"
}

step_easybuild() {
    scripts/setup lmod
    packaging/build-sdist
    install_afresh python -r tests/install/easybuild.txt
    scripts/conda-env build/envs/cuobjdump tests/install/cuobjdump.yml
    export PATH=$PATH:$PWD/build/envs/cuobjdump/bin
    local easyconfig=$(echo "$PWD"/dist/easybuild/*.eb) site=$OUTSIDE/easybuild
    sed -i "s/# ('TensorFlow'/('TensorFlow'/" "$easyconfig"
    python tests/install/stand_in_modules.py "$easyconfig" "$site/modules/all"

    set +u
    source /usr/share/lmod/lmod/init/bash
    module use "$site/modules/all"
    local capabilities=$(sed -E 's/([0-9]+)([0-9])/\1.\2/g; s/ /,/g' <<< "${ARCHITECTURES:-75}")
    offline eb "$easyconfig" --include-easyblocks dist/easybuild/headrace.py --prefix "$site" \
        --sourcepath "$PWD/dist" --parallel "$CMAKE_BUILD_PARALLEL_LEVEL" \
        --cuda-compute-capabilities "$capabilities" --tmp-logdir "$WORK/easybuild-logs" \
        --allow-use-as-root-and-accept-consequences
    module --ignore-cache load Headrace
    try_installed env PYTHONPATH="$PYTHONPATH"
    expect_feature "GPU kernels" "capability ${ARCHITECTURES:-75},"
    expect_feature FFmpeg '"ok"'
}

step_workflow() {
    use_release_tools
    actionlint
}
