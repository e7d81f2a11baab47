# The steps of check-all that start from a minimal Debian. They need root, and debootstrap.

readonly DEBIAN=$WORK/debian

# A Debian 12 with git and make alone, which reaches the network as this machine does.
make_debian() {
    ((EUID == 0)) || fail "this step needs root"
    scripts/setup roots
    if [[ ! -d $DEBIAN ]]; then
        rm -rf "$DEBIAN.partial"
        unshare --mount debootstrap --variant=minbase --include=git,make bookworm "$DEBIAN.partial" > /dev/null
        mv "$DEBIAN.partial" "$DEBIAN"
    fi
    for path in /etc/{hosts,resolv.conf,pip.conf,ssl/certs/ca-certificates.crt} /usr/local/share/ca-certificates; do
        [[ ! -e $path ]] || cp -rL --parents "$path" "$DEBIAN"
    done
}

# Copies that system to ROOT, with a clone of the last commit in /home/headrace.
make_root() {
    make_debian
    ROOT=$OUTSIDE/root
    rm -rf "$ROOT"
    cp -a "$DEBIAN" "$ROOT"
    git clone --quiet --no-hardlinks . "$ROOT/home/headrace"
}

# Runs a command line there, as the given user. The mounts end with it.
in_root() {
    unshare --mount --pid --fork --mount-proc="$ROOT/proc" bash -c '
        mount --rbind /dev "$0/dev"
        chroot --userspec "$1" "$0" env -i -C /home/headrace HOME=/home LANG=C.UTF-8 \
            PATH=/usr/local/bin:/usr/bin:/usr/sbin CMAKE_ARGS="$3" bash -c "$2"' \
        "$ROOT" "$1" "$2" "${CMAKE_ARGS:-}"
}

step_debian() {
    make_root
    in_root root "make demo && make test"
}

step_no-root() {
    make_root
    cp "$(command -v micromamba)" "$ROOT/usr/local/bin"
    chown -R nobody:nogroup "$ROOT/home"
    in_root nobody:nogroup "make demo && .venv/bin/headrace doctor"
}

# One local image serves for both of the container file's bases, so no registry is needed.
step_container() {
    make_debian
    local buildah=(buildah --root "$OUTSIDE/images" --runroot "$OUTSIDE/runs" --storage-driver vfs)
    export BUILDAH_ISOLATION=chroot
    local container=$("${buildah[@]}" from scratch)
    "${buildah[@]}" add --quiet "$container" "$DEBIAN" /
    "${buildah[@]}" add --quiet "$container" "$(command -v micromamba)" /usr/bin/micromamba
    "${buildah[@]}" commit --quiet --rm "$container" base

    "${buildah[@]}" build --file packaging/Containerfile --tag headrace --pull-never \
        --build-arg BUILDER=base --build-arg BASE=base --build-arg ARCHITECTURES="${ARCHITECTURES:-}" .
    "${buildah[@]}" images headrace
    container=$("${buildah[@]}" from --pull-never headrace)
    try_installed "${buildah[@]}" run "$container"
}
