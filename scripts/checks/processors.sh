# The steps of check-all for other processors.

# Prints the operators of a build, then checksums of what it decodes and resizes.
#
#   behaviour FOLDER [EMULATOR...]
behaviour() {
    "${@:2}" "$1/tests/list_operators"
    "${@:2}" "$1/examples/serve" "$WORK/cases/pipeline" < "$WORK/cases.txt"
}

check_processor() {
    export PROCESSOR=$1
    local libraries=$PWD/build/envs/$PROCESSOR
    scripts/setup cross
    scripts/conda-env "$libraries" tests/cross/environment.yml --platform "linux-$PROCESSOR"
    run_c_tests "$PROCESSOR" --toolchain tests/cross/toolchain.cmake \
        -DCMAKE_PREFIX_PATH="$libraries" -DHEADRACE_FFMPEG=OFF -DHEADRACE_NVDEC=OFF

    python tests/cross/write_cases.py "$WORK/cases" > "$WORK/cases.txt"
    behaviour build/test > "$WORK/native.txt"
    if grep '^error' "$WORK/native.txt"; then
        fail "some of the cases cannot be decoded"
    fi
    behaviour "$WORK/$PROCESSOR" "qemu-$PROCESSOR" -L "/usr/${PROCESSOR/ppc/powerpc}-linux-gnu" |
        diff "$WORK/native.txt" -
    say "$PROCESSOR has the operators of $(uname -m), and its bytes for $(wc -l < "$WORK/cases.txt") files"
}

step_aarch64() {
    check_processor aarch64
}

step_neon() {
    step_aarch64
}

step_ppc64le() {
    check_processor ppc64le
}
