#!/bin/sh
# Installs a tool that cannot share the project's Python environment, under .tools.
set -eu
tools=$PWD/.tools
mkdir -p "$tools/bin"

conda=$(command -v micromamba || command -v conda || true)

from_conda_forge() {
    rm -rf "${tools:?}/$1"
    "$conda" create --quiet --yes --prefix "$tools/$1" --override-channels --channel conda-forge "$1$2"
}

case $1 in
nginx)
    # Debian 12's has OpenSSL 3.0, without X25519MLKEM768.
    if [ -z "$conda" ]; then
        echo "The tests need conda-forge's nginx. Install micromamba or conda." >&2
        exit 1
    fi
    from_conda_forge nginx '>=1.29'
    ;;
actionlint)
    version=1.7.12
    if found=$(command -v actionlint); then
        ln -sf "$found" "$tools/bin/actionlint"
    elif [ -n "$conda" ]; then
        from_conda_forge actionlint "=$version"
        ln -sf ../actionlint/bin/actionlint "$tools/bin/actionlint"
    elif command -v go >/dev/null; then
        GOBIN=$tools/bin go install "github.com/rhysd/actionlint/cmd/actionlint@v$version"
    else
        echo "The checks need actionlint. Install it, or one of micromamba, conda and go." >&2
        exit 1
    fi
    ;;
labgrid)
    # It replaces pyserial with a fork.
    "$2" -m venv --clear "$tools/labgrid"
    "$tools/labgrid/bin/pip" install --quiet 'labgrid>=26,<27'
    for program in exporter coordinator client; do
        ln -sf "../labgrid/bin/labgrid-$program" "$tools/bin/"
    done
    ;;
qkdsec)
    # An independent client of ETSI GS QKD 014. Pinned, because its verdict is a test.
    "$2" -m venv --clear "$tools/qkdsec"
    "$tools/qkdsec/bin/pip" install --quiet 'qkdsec[cli]==0.3.0'
    ln -sf ../qkdsec/bin/qkdsec "$tools/bin/"
    ;;
esac
