# What the scripts share. It leaves the shell in the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

VENV=$(realpath -ms "${VENV:-.venv}")
TOOLCHAIN=$(realpath -ms "${TOOLCHAIN:-build/envs/toolchain}")
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

say() {
    echo "==> $*" >&2
}

fail() {
    echo "error: $*" >&2
    exit 1
}

have() {
    command -v "$1" > /dev/null
}

if have ccache; then
    export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
fi

# Prints each distinct value that this machine's GPUs have for a numeric field of nvidia-smi.
gpu_query() {
    nvidia-smi --query-gpu="$1" --format=csv,noheader 2> /dev/null |
        grep -E '^[0-9.]+$' | sort -u || true
}

have_gpu() {
    [[ -n $(gpu_query compute_cap) ]]
}

# Points builds at the compilers and libraries of packaging/toolchain.yml. Activating that
# environment would also bring conda's compiler flags.
use_toolchain() {
    local processor=$(uname -m)
    scripts/conda-env "$TOOLCHAIN" packaging/toolchain.yml --file "packaging/toolchain-$processor.yml"
    export CC=$TOOLCHAIN/bin/$processor-conda-linux-gnu-gcc
    export CXX=$TOOLCHAIN/bin/$processor-conda-linux-gnu-g++
    export NVCC_CCBIN=$CXX CUDA_HOME=$TOOLCHAIN CMAKE_PREFIX_PATH=$TOOLCHAIN
    export PATH=$TOOLCHAIN/bin:$PATH
}

# The major releases that Debian, Ubuntu and conda-forge ship.
readonly FFMPEG_RELEASES=(4 5 6 7 8 9)

# A build folder remembers its settings, so each list of architectures has its own.
wheel_build_folder() {
    echo "build/wheel-$(echo ${ARCHITECTURES:-all} | tr ' ;' --)"
}

# Points builds at the tools that scripts/setup chose.
use_build_tools() {
    if [[ -f $VENV/compilers.sh ]]; then
        source "$VENV/compilers.sh"
    fi
    export PATH=$VENV/bin:$PATH
}
