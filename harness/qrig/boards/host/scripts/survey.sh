# Says what this machine is, and which of the programs named as arguments it lacks.
echo "connection=${SSH_CONNECTION:-}"
echo "cache=${QRIG_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/qrig}/ssh"
echo "system=$(uname -s)"
echo "architecture=$(uname -m)"
echo "name=$(uname -n)"
echo "bits=$(getconf LONG_BIT)"
echo "cores=$(getconf _NPROCESSORS_ONLN)"
echo "libc=$(getconf GNU_LIBC_VERSION 2>/dev/null)"
say kernel_boot "$root/proc/sys/kernel/random/boot_id"
say identity "$root/etc/machine-id"
say identity "$root/sys/firmware/devicetree/base/serial-number"
say model "$root/sys/firmware/devicetree/base/model"
say core "$root/sys/firmware/devicetree/base/cpus/cpu@0/compatible"
while IFS=: read -r key value; do
    case $key in
    "model name"* | Model*) echo "processor=$value" ;;
    MemTotal) echo "memory=$value" ;;
    esac
done < <(cat "$root/proc/cpuinfo" "$root/proc/meminfo")

for program; do
    command -v "$program" >/dev/null || echo "missing=$program"
done
if [[ " $* " == *" cc "* ]] && compiler=$(cc --version 2>/dev/null); then
    echo "compiler=${compiler%%$'\n'*}"
    if macros=$(cc -include stdlib.h -dM -E -xc /dev/null); then
        echo "macros=$(sort <<<"$macros" | sha256sum)"
    fi
fi
exit 0
