#!/bin/sh
# Makes sure that the given Python can create an environment. `qrig doctor` does the rest.
set -eu
python=$1

if ! "$python" -c 'import ensurepip' 2>/dev/null && command -v apt-get >/dev/null; then
    echo "Installing these system packages with apt-get: python3 python3-venv"
    [ "$(id -u)" = 0 ] && as_root= || as_root=sudo
    $as_root apt-get -q update || true
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get -q install --yes python3 python3-venv
fi

if ! "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "qrig needs Python 3.11 or later with venv. Name one with: make PYTHON=python3.12" >&2
    exit 2
fi
