#!/bin/sh
# Installs a tool that cannot share the project's Python environment, under .tools.
set -eu
tools=$PWD/.tools
mkdir -p "$tools/bin"

case $1 in
actionlint)
    version=1.7.12
    if found=$(command -v actionlint); then
        ln -sf "$found" "$tools/bin/actionlint"
    elif conda=$(command -v micromamba || command -v conda); then
        rm -rf "$tools/actionlint"
        "$conda" create --quiet --yes --prefix "$tools/actionlint" \
            --override-channels --channel conda-forge "actionlint=$version"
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
esac
