# Read by the installers of programs that are built for x86-64 only.
cache=${PYKITCHEN_TEST_SERVERS:-/var/cache/pykitchen} # not under a home folder: PostgreSQL runs as nobody

from_conda() {
    rm -rf "$1"
    CONDA_OVERRIDE_GLIBC=2.28 micromamba create -y -q -p "$1" -c conda-forge --platform linux-64 "${@:2}"
}

# PostgreSQL crashes under Debian 12's own qemu, so it comes from the backports, without a change to the machine's sources.
install_emulator() (
    from_conda "$cache/x86-64" sysroot_linux-64=2.28
    cd "$(mktemp -d)"
    trap 'rm -rf "$PWD"' EXIT
    mkdir -p lists/partial
    mirror=$(awk '/^URIs:/ { print $2; exit }' /etc/apt/sources.list.d/debian.sources)
    . /etc/os-release
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $VERSION_CODENAME-backports main" >sources
    apt=(apt-get -q -o APT::Sandbox::User=root -o Dir::Cache="$PWD" -o Dir::State::lists="$PWD/lists"
        -o Dir::State::status=/dev/null -o Dir::Etc::sourcelist="$PWD/sources" -o Dir::Etc::sourceparts=-)
    "${apt[@]}" update
    "${apt[@]}" download qemu-user
    dpkg-deb --fsys-tarfile qemu-user_*.deb | tar -x ./usr/bin/qemu-x86_64
    mv usr/bin/qemu-x86_64 "$cache/x86-64/qemu"
)
