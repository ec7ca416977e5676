#!/bin/sh
# Builds the reproducer, runs it, and prints its memory at several iteration counts.
# It needs only Linux with glibc, a compiler and the library. For a script, PREFIX is a conda or
# virtual environment.
#
#   ./run.sh              as it was measured
#   ./run.sh ARG...       with other arguments; -- alone is none
#   PREFIX=DIR ./run.sh   with the library that is installed in DIR; DIR:DIR for several
#
# It also heeds ITERATIONS, LAUNCHES, RANKS, MPIEXEC, MPI (mpich or openmpi), CC, CXX, FC, CUDACXX,
# PYTHON, CFLAGS and LDFLAGS. Exit status: 1 it grows; 0 it does not; 2 it could not be built, run or
# measured; 77 it skipped itself.
set -u

# ---- The case ----
source_file=case.c
language=c
needs=''
mpi=''
ranks=0
iterations=1024
launches=1
quarantine=0
repeat=''
metrics='0 heap'
with_own_flags() { "$@"; }
with_own_arguments() { "$@"; }
# ---- The same for every case ----

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd) || exit 2
mpi=${MPI:-$mpi} ranks=${RANKS:-$ranks} launches=${LAUNCHES:-$launches}
iterations=${ITERATIONS:-$iterations}

fail() {
    printf 'run.sh: %s\n' "$*" >&2
    exit 2
}

have() {
    command -v "$1" >/dev/null 2>&1
}

needs() {
    case " $needs " in *" $1 "*) ;; *) return 1 ;; esac
}

# One a line, and absolute. The system's own libraries are not all in /usr/include and /usr/lib.
list_prefixes() {
    printf '%s\n' "${PREFIX:-}" | tr : '\n' | while IFS= read -r prefix; do
        [ -n "$prefix" ] || continue
        (CDPATH='' cd -- "$prefix" 2>/dev/null && pwd) || fail "PREFIX: no such folder: $prefix"
    done
}

prefix_with() {
    while IFS= read -r prefix; do
        [ -n "$prefix" ] && [ -e "$prefix/include/$1" ] && printf '%s' "$prefix" && return
    done <"$work/prefixes"
    return 1
}

# Where Debian has both MPIs, a tool's plain name may be the other one's.
mpi_tool() {
    if have "$1.$mpi"; then echo "$1.$mpi"; else echo "$1"; fi
}

# The flags for a library that no prefix has: a folder as Debian lays it out, else pkg-config's.
system_flags() {
    variant=serial
    ! needs mpi || variant=$mpi
    if [ "$1" = hdf5 ] && [ -d "/usr/include/hdf5/$variant" ] && [ -z "${PKG_CONFIG_PATH:-}" ]; then
        for folder in /usr/lib/*/hdf5/"$variant"; do
            echo "-I/usr/include/hdf5/$variant -L$folder"
        done
    elif have pkg-config; then
        for module in "$1-$variant" "$1"; do
            pkg-config --cflags --libs-only-L "$module" 2>/dev/null && break
        done | sed 's/-L\([^ ]*\)/& -Wl,-rpath,\1/g'
    fi
}

# Where main() is repeated, the program's variables are put back. The meter's must be elsewhere.
build_meter() {
    set -- -O1 -I"$here" "$here/memslope_meter.c"
    if [ -n "$repeat" ]; then
        ${CC:-cc} "$@" -D_GNU_SOURCE -shared -fPIC -fno-builtin "$here"/memslope_repeat/*.c \
            -o "$work/meter.so" -Wl,--wrap=getenv -pthread -ldl
    elif [ "$language" = python ]; then
        ${CC:-cc} "$@" -DFOR_PYTHON -shared -fPIC -fno-builtin -o "$work/meter.so" \
            -Wl,--wrap=getenv -pthread
    else
        ${CC:-cc} "$@" -c -o "$work/meter.o"
    fi
}

# A prefix's own if it has one, since modules and packages are made for that.
own_program() {
    if [ -x "$first_prefix/bin/$1" ] && [ -s "$work/prefixes" ]; then
        echo "$first_prefix/bin/$1"
    else
        echo "${2:-$1}"
    fi
}

# The libraries that bind one to Fortran, under the names that this installation gives them.
fortran_flags() {
    case $1 in
    netcdf) echo -I/usr/include -lnetcdff ;;
    hdf5) echo -lhdf5_fortran ;;
    hdf5_hl)
        home=$(prefix_with hdf5_hl.h || echo /usr)
        for file in "$home"/lib*/libhdf5hl_fortran.so "$home"/lib/*/hdf5/*/libhdf5hl_fortran.so; do
            [ -e "$file" ] && echo -lhdf5hl_fortran && return
        done
        echo -lhdf5_hl_fortran
        ;;
    mpi)
        for name in mpifort mpi_usempif08 mpi_usempi_ignore_tkr mpi_mpifh; do
            [ -z "$mpi_prefix" ] || [ ! -e "$mpi_prefix/lib/lib$name.so" ] || echo "-l$name"
        done
        ;;
    esac
}

prepare_script() {
    python=$(own_program python3 "${PYTHON:-}")
    [ ! -s "$work/prefixes" ] || [ "$python" = "$first_prefix/bin/python3" ] ||
        fail "PREFIX has no bin/python3; PYTHONPATH can name a folder of packages"
    have "$python" || fail "cannot find $python; PYTHON names another"
    # shellcheck disable=SC2086 # it is a list of words
    "$python" -c '
import importlib.util, sys
for name in sys.argv[1:]:
    spec = importlib.util.find_spec(name) or sys.exit("cannot import " + name)
    print("using", spec.origin or name)' $needs ||
        fail "$python lacks a package; PREFIX=DIR or PYTHON=FILE names another Python"
    [ -n "$mpi_prefix" ] || [ ! -x "${python%/*}/mpiexec" ] || [ "${python%/*}" = /usr/bin ] ||
        mpi_prefix=${python%/*}/..
    build_meter || fail "the meter did not build; it needs a C compiler"
    preload=$work/meter.so
    # Its own allocator would hide small objects in arenas.
    export PYTHONMALLOC=malloc PYTHONDONTWRITEBYTECODE=1
}

# A prefix's own wrappers, such as conda's h5cc and mpicc, often do not run. Plain flags do.
build() {
    set -- "$here/$source_file" -o "$work/case" -I"$here"
    case $language in
    c) compiler=${CC:-cc} wrapper=mpicc ;;
    cuda) compiler="${CUDACXX:-nvcc} -forward-unknown-to-host-compiler" wrapper=mpicxx ;;
    fortran)
        compiler=$(own_program gfortran "${FC:-}") wrapper=mpifort
        grep -Eiq "^[ #]*(module +memslope *$|include.*memslope.f90)" "$1" ||
            set -- "$here/memslope.f90" "$@"
        set -- -J"$work" "$@"
        ;;
    *) compiler=${CXX:-c++} wrapper=mpicxx ;;
    esac
    while IFS= read -r prefix; do
        set -- "$@" -I"$prefix/include" -Wl,--allow-shlib-undefined -Wl,--disable-new-dtags
        for folder in "$prefix/lib" "$prefix/lib64" "$prefix"/lib/*-linux-gnu; do
            [ ! -d "$folder" ] || set -- "$@" -L"$folder" -Xlinker -rpath -Xlinker "$folder"
        done
        # Another library may be static, or keep its headers in a folder of their own.
        if [ -z "$needs" ] && [ ! -d "$prefix/conda-meta" ]; then
            set -- "$@" -Wl,--start-group
            for path in "$prefix"/include/*/ "$prefix"/lib*/lib*.a; do
                [ ! -d "$path" ] || set -- "$@" -idirafter "$path"
                [ ! -f "$path" ] || [ -e "${path%.a}.so" ] || set -- "$@" "$path"
            done
            set -- "$@" -Wl,--end-group
        fi
    done <"$work/prefixes"
    # Last, so that a prefix's own version of a header comes first.
    [ ! -d "$here/include" ] || set -- "$@" -I"$here/include"

    from_prefix='' libraries=''
    for library in $needs; do
        header=$library.h link=$library
        [ "$library" != cuda ] || header=cuda_runtime.h link=cudart
        [ "$language" != fortran ] || libraries="$libraries $(fortran_flags "$library")"
        if prefix_with "$header" >/dev/null; then
            from_prefix=yes libraries="$libraries -l$link"
        elif [ "$language" = cuda ] && [ "$library" = mpi ]; then
            compiler="$compiler -ccbin $(mpi_tool "$wrapper")"
        elif [ "$language" = cuda ] && [ "$library" = cuda ]; then
            continue # nvcc links its own
        elif [ "$library" = mpi ]; then
            compiler=$(mpi_tool "$wrapper")
        else
            libraries="$libraries $(system_flags "$link") -l$link"
        fi
    done
    [ -z "$needs" ] || [ ! -s "$work/prefixes" ] || [ -n "$from_prefix" ] ||
        fail "PREFIX has no header of: $needs"
    have "${compiler%% *}" || fail "cannot find the compiler, $compiler"

    build_meter || return
    [ -z "$repeat" ] || preload=$work/meter.so
    [ -n "$repeat" ] || set -- "$work/meter.o" -Wl,--wrap=getenv "$@"
    # shellcheck disable=SC2086 # these are lists of words
    with_own_flags $compiler -g -fno-builtin ${CFLAGS:-} "$@" ${LDFLAGS:-} $libraries \
        -rdynamic -pthread -lm -ldl
}

# Shows what will be loaded, since an answer about another library would mislead.
check_libraries() {
    have ldd || return 0
    ldd "$work/case" >"$work/libraries" 2>&1
    sed -n 's/^[[:space:]]*lib\(netcdf\|hdf5\|mpi\|cudart\)[^ ]* => \(.*\) (0x.*/using \2/p' \
        "$work/libraries"
    needs mpi && [ -z "$mpi_prefix" ] || return 0
    found=mpich
    ! grep -q libopen-pal "$work/libraries" || found=openmpi
    case $mpi in mpich | openmpi)
        [ "$found" = "$mpi" ] || fail "this case is for $mpi, not $found; give PREFIX=DIR or MPI=$found"
        ;;
    esac
}

# What it takes for the ranks to start anywhere: in a container, or on fewer cores than ranks.
choose_launcher() {
    [ "$ranks" -gt 0 ] || return 0
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_rmaps_base_oversubscribe=1
    export PRTE_MCA_rmaps_default_mapping_policy="${PRTE_MCA_rmaps_default_mapping_policy:-:oversubscribe}"
    if [ -n "$mpi_prefix" ] && [ -x "$mpi_prefix/bin/mpiexec" ]; then
        PATH=$mpi_prefix/bin:$PATH
        launcher=${MPIEXEC:-mpiexec}
    else
        launcher=${MPIEXEC:-$(mpi_tool mpiexec)}
    fi
    launcher="$launcher -n $ranks"
}

launch() {
    rm -rf "$work/findings" "$work/passes" && mkdir "$work/findings" "$work/passes" || exit 2
    how=with_own_arguments
    [ $# -eq 0 ] || how=''
    [ "${1:-}" != -- ] || shift
    # shellcheck disable=SC2086 # the launcher is a list of words
    $how $launcher env METER_ITERATIONS="$iterations" METER_METRICS="$metrics" \
        METER_QUARANTINE="$quarantine" METER_OUTPUT="$work/findings" \
        METER_PASSES="$work/passes" ${preload:+LD_PRELOAD="$preload"} ${python:+"$python"} \
        "$program" "$@"
    status=$?
    [ "$status" -eq 0 ] || cat "$work"/passes/* 2>/dev/null
    [ "$status" -ne 77 ] || exit 77
    [ "$status" -eq 0 ] || fail "the reproducer failed with status $status"

    set -- "$work"/findings/*
    [ -e "$1" ] || fail "the reproducer never called memslope_tick(), did not call exit(), or found $work full"
    [ $# -ge "$ranks" ] || fail "only $# of $ranks ranks reported"
    cat "$@"
}

found() {
    cat "$work"/findings/* | grep -Eq "^=> ($1):"
}

# Succeeds if this launch grows.
grows() {
    launch "$@"
    ! found growing || return 0
    found 'stepping|settling' || return 1
    iterations=$((iterations * 4))
    echo "That is unclear, so again with $iterations iterations."
    launch "$@"
    iterations=$((iterations / 4))
    found 'growing|stepping'
}

for count in "$ranks" "$launches" "$iterations"; do
    case $count in '' | *[!0-9]* | 0?*) fail "RANKS, LAUNCHES and ITERATIONS are counts, unlike '$count'" ;; esac
done
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
trap 'exit 2' HUP INT PIPE TERM

list_prefixes >"$work/given" || exit 2
grep -vx /usr "$work/given" >"$work/prefixes"
# shellcheck disable=SC2034 # a case's own flags may use it
first_prefix=$({ cat "$work/given"; echo /usr; } | sed -n 1p)
mpi_prefix=$(prefix_with mpi.h)
launcher='' preload='' python='' program=$work/case
if [ "$language" = python ]; then
    program=$here/$source_file
    prepare_script
else
    build || fail "the reproducer did not build; PREFIX=DIR says where the library is installed"
    check_libraries
fi
choose_launcher

while :; do
    if grows "$@"; then
        echo "Memory grows with every iteration."
        exit 1
    fi
    found 'flat|settling' || fail "nothing could be measured"
    launches=$((launches - 1))
    [ "$launches" -gt 0 ] || break
    echo "It grew in only some launches, so up to $launches more follow."
done
echo "No growth."
