# SILENCE ENTRY JOBS CMAKE_OPTION...: builds the entry unless it is there and intact.
silence=$1 entry=$2 jobs=$3
shift 3
work=$entry.work

compile() {
    if [ ! -d "$work" ]; then
        cmake -GNinja -B "$work" "$@" && echo "$stamp" >"$work/stamp" || return
    fi
    CMAKE_BUILD_PARALLEL_LEVEL=$jobs ninja -C "$work" -j "$jobs" &&
        rm -rf "$work/entry" && mkdir "$work/entry" && cp -p "$work"/qrig[-.]* "$work/entry" &&
        digest "$work/entry" >"$entry.digest" && publish "$work/entry" "$entry"
}

build() {
    mkdir -p "${entry%/*}" && exec 9>"$entry.lock" && flock 9 || return
    [ -d "$entry" ] && [ "$(digest "$entry")" = "$(cat "$entry.digest")" ] && return
    # An interrupted build carries on, but not after a restart, which can leave files half written.
    stamp="$(say boot "$root/proc/sys/kernel/random/boot_id") $*"
    [ "$(cat "$work/stamp" 2>/dev/null)" = "$stamp" ] || rm -rf "$work"
    # Held back, because printing to a lost connection would fail the build and discard its work.
    output=$(compile "$@" </dev/null 2>&1)
    local status=$?
    rm -rf "$work"
    [ "$status" = 0 ] || printf '%s\n' "$output" >&2
    return "$status"
}

unset "${!CMAKE_@}" CFLAGS CPPFLAGS LDFLAGS CPATH C_INCLUDE_PATH LIBRARY_PATH
# The board's `cc` may be a ccache whose settings allow a stale object.
export CCACHE_DISABLE=1
tethered "$silence" build "$@"
