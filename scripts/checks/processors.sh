# The steps of check-all for other processors.

# Prints the operators of a build, then checksums of what it decodes and resizes.
#
#   behaviour FOLDER [EMULATOR...]
behaviour() {
    "${@:2}" "$1/tests/list_operators"
    "${@:2}" "$1/examples/serve" "$WORK/cases/pipeline" < "$WORK/cases.txt"
}

# Unpacks Debian's libraries for the given architecture in SYSROOT.
make_sysroot() {
    if cmp -s tests/cross/packages.txt "$SYSROOT/packages.txt"; then
        return
    fi
    say "Unpacking Debian's libraries for $1 in $SYSROOT"
    rm -rf "$SYSROOT"
    mkdir -p "$SYSROOT"
    mmdebstrap --quiet --variant extract --architectures "$1" \
        --include "$(xargs < tests/cross/packages.txt)" bookworm "$SYSROOT"
    # Absolute links would lead to this machine's files.
    find "$SYSROOT" -lname '/*' | while read -r link; do
        ln -snf "$SYSROOT$(readlink "$link")" "$link"
    done
    cp tests/cross/packages.txt "$SYSROOT"
}

# Takes the processor's name in Linux, and in Debian.
check_processor() {
    export PROCESSOR=$1 SYSROOT=$PWD/build/envs/$1
    scripts/setup cross
    make_sysroot "$2"
    run_c_tests "$PROCESSOR" --toolchain tests/cross/toolchain.cmake

    python tests/cross/write_cases.py "$WORK/cases" > "$WORK/cases.txt"
    behaviour build/test > "$WORK/native.txt"
    if grep '^error' "$WORK/native.txt"; then
        fail "some of the cases cannot be decoded"
    fi
    behaviour "$WORK/$PROCESSOR" "qemu-$PROCESSOR" -L "$SYSROOT" | diff "$WORK/native.txt" -
    say "$PROCESSOR has the operators of $(uname -m), and its bytes for $(wc -l < "$WORK/cases.txt") files"
}

step_aarch64() {
    check_processor aarch64 arm64
}

# Its name in the first release.
step_neon() {
    step_aarch64
}

step_ppc64le() {
    check_processor ppc64le ppc64el
}
