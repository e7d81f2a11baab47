# What scripts/sanitize and check-all's steps asan and tsan share.

declare -rA SANITIZERS=([asan]=address,undefined [tsan]=thread)

sanitizer_flags() {
    echo "-fsanitize=${SANITIZERS[$1]} -fno-sanitize-recover=all"
}
