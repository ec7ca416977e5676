# shellcheck shell=bash
# What the scripts in this folder share. Sourcing it sets `root` and `build_dir`.
#
#   MEMSLOPE_BUILD_DIR   where to build (default: build, in the checkout)
#   MEMSLOPE_NO_INSTALL  if set, missing packages are listed and not installed
#   CI                   if set, warnings are errors, and so is a failed install

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
build_dir=$(realpath -m "${MEMSLOPE_BUILD_DIR:-$root/build}")

say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
    say "$@"
    exit 2
}

# The real one obeys OpenMP's variables, and a cluster's shell often sets one to 1.
nproc() {
    env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc
}

have() {
    command -v "$1" >/dev/null
}

# For -h or --help, prints the script's first comment and exits.
help_if_asked() {
    if [[ ${1-} == -h || ${1-} == --help ]]; then
        sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
        exit 0
    fi
}

# The entries of ci/packages for these uses.
packages_for() {
    awk -v uses=" $* " '!/^#/ && NF && index(uses, " " $2 " ") { print $1 }' "$root/ci/packages"
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# The package that an entry A|B stands for on this machine.
choose_package() {
    local package
    for package in ${1//|/ }; do
        if is_installed "$package" || [[ $(apt-cache policy "$package" 2>/dev/null) =~ :\ [0-9] ]]; then
            break
        fi
    done
    echo "$package"
}

missing_packages() {
    local entry
    for entry in $(packages_for "$@"); do
        if [[ $entry == *'|'* ]]; then
            entry=$(choose_package "$entry")
        fi
        is_installed "$entry" || echo "$entry"
    done
}

apt_get() {
    local sudo=()
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@" >&2
}

# Installs what is missing for these uses. Where it cannot, it says what is needed and goes on:
# the libraries may have come from elsewhere, and the build names any that it does not find.
install_packages() {
    local missing
    if ! have apt-get || ! have dpkg-query; then
        say "no apt here; install the equivalents of these Debian packages:" \
            "$(packages_for "$@" | sed 's/.*|//' | xargs)"
        return
    fi

    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0
    if [[ -z ${MEMSLOPE_NO_INSTALL-} ]] && { ((EUID == 0)) || have sudo; }; then
        say "packages are missing; updating apt's lists"
        apt_get update || say "apt-get update failed; trying the lists that are here"
        mapfile -t missing < <(missing_packages "$@")
        say "installing ${missing[*]}"
        apt_get install -y --no-install-recommends "${missing[@]}" && return
        [[ -z ${CI-} ]] || die "could not install the packages"
    fi
    say "not installed; as root, run: apt-get install ${missing[*]}"
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output" >&2
        return 1
    }
}

# Takes further options for cmake.
# shellcheck disable=SC2120
configure() {
    local options=("$@")
    have cmake || die "cmake is not installed; ci/packages lists what the build needs"
    [[ -z ${CI-} ]] || options+=(-DMEMSLOPE_WERROR=ON)
    if [[ ! -e $build_dir/CMakeCache.txt && -z ${CMAKE_GENERATOR-} ]] && have ninja; then
        options+=(-G Ninja)
    fi
    quietly cmake -S "$root" -B "$build_dir" "${options[@]}" ||
        die "could not configure; ci/packages lists what the build needs, and ci/test installs it"
}

build() {
    say "building in $build_dir"
    quietly cmake --build "$build_dir" --parallel "$(nproc)" || die "the build failed"
}
