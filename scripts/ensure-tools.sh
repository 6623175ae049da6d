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

# For a tool that this release of Debian lacks.
go_without() {
    echo "$1" >&2
    [ -z "${QRIG_SKIP_NOTHING:-}" ] || exit 1
}

has_new_openssl() {
    dpkg --compare-versions "$(openssl version | cut -d ' ' -f 2)" ge 3.5 2>/dev/null
}

# Unpacked, because installing it would start a web server.
nginx_from_debian() {
    rm -rf "$tools/nginx"
    mkdir -p "$tools/nginx/bin"
    (cd "$tools/nginx" && apt-get download nginx && dpkg-deb --extract nginx_*.deb .)
    ln -s "$(command -v openssl)" ../usr/sbin/nginx "$tools/nginx/bin/"
}

case $1 in
nginx)
    # X25519MLKEM768 needs OpenSSL 3.5, which came with Debian 13.
    if [ -n "$conda" ]; then
        from_conda_forge nginx '>=1.29'
    elif has_new_openssl; then
        nginx_from_debian
    else
        go_without "The HTTPS tests need an nginx with OpenSSL 3.5, from micromamba or conda."
    fi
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
        go_without "Checking the workflows needs actionlint, or one of micromamba, conda and go."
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
