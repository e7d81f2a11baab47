# The step of scripts/check-all that tests each release of FFmpeg.

# conda-forge's libraries need its Python, as they clash with those that another one loads.
# The system's ffmpeg command still makes the files, and the frames that they must give.
step_ffmpeg() {
    local site=$WORK/ffmpeg/site release prefix
    for release in "${FFMPEG_RELEASES[@]}"; do
        say "FFmpeg $release"
        prefix=$PWD/build/envs/ffmpeg-$release
        [[ -d $prefix/include ]] || micromamba create --quiet --yes --prefix "$prefix" \
            --override-channels --channel conda-forge "ffmpeg=$release" \
            python cloudpickle numpy pillow psutil pytest-xdist tqdm
        rm -rf "$site"
        mkdir -p "$site"
        cp -r python/headrace "$site"
        rm -f "$site"/headrace/libheadrace_ffmpeg*.so
        cmake -S . -B "$WORK/ffmpeg" -G Ninja --log-level=NOTICE -DHEADRACE_WERROR=ON \
            -DHEADRACE_CUDA=OFF -DHEADRACE_PYTHON=ON -DHEADRACE_PYTHON_DIR="$site/headrace" \
            -DHEADRACE_FFMPEG_PREFIXES="$prefix"
        cmake --build "$WORK/ffmpeg" --parallel "$(nproc)"
        PYTHONPATH=$site "$prefix/bin/python" -m pytest -n auto -q -m "not gpu" \
            tests/python/test_*{audio,video}*.py
    done
}
