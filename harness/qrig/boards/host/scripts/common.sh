# Comes before every other script. Tests put made-up /sys and /proc files below QRIG_SYSTEM_ROOT.
export LC_ALL=C
root=${QRIG_SYSTEM_ROOT:-}

# say KEY FILE: prints the file's first line, if it has one. It starts no process.
say() {
    local line=
    { IFS= read -r line <"$2"; } 2>/dev/null
    [ -z "$line" ] || printf '%s=%s\n' "$1" "$line"
}

# digest FOLDER: of its files' names and contents. transfer.py works out the same.
digest() {
    (cd "$1" && find . -type f -print0 | sort -z | xargs -0 sha256sum) | sha256sum | cut -c1-64
}

# publish SCRATCH FOLDER: the folder is whole or absent, even after a power cut.
publish() {
    sync && rm -rf "$2" && mv "$1" "$2"
}

_pass_lines_on() {
    local line
    while IFS= read -r -t "$1" line; do
        [ -z "$line" ] || printf '%s\n' "$line"
    done
    exec >&-
    sleep 1
    kill -HUP 0
}

# tethered SECONDS COMMAND...: ends the command once our input ends, or is silent for that long.
# sshd would leave it running, and takes hours to notice a pulled cable. The harness sends empty
# lines to show that it is there.
tethered() {
    local seconds=$1 job status
    shift
    set -m
    ("$@" < <(_pass_lines_on "$seconds")) &
    job=$!
    set +m
    wait "$job"
    status=$?
    kill -HUP -- "-$job" 2>/dev/null
    return "$status"
}
