# Answers each line of input with the processor's state, and then an empty line.
while read -r _; do
    for policy in "$root"/sys/devices/system/cpu/cpufreq/policy*; do
        say governor "$policy/scaling_governor"
        say kilohertz "$policy/scaling_cur_freq"
    done
    # Other sensors are on disks, radios and batteries.
    for label in "$root"/sys/class/thermal/thermal_zone*/type "$root"/sys/class/hwmon/*/name; do
        kind=
        { read -r kind <"$label"; } 2>/dev/null
        case ${kind,,} in
        *cpu* | soc* | x86_pkg_temp | coretemp | k10temp)
            say millidegrees "${label%/*}/temp"
            say millidegrees "${label%/*}/temp1_input"
            ;;
        esac
    done
    for counter in "$root"/sys/devices/system/cpu/cpu*/thermal_throttle/*_throttle_count; do
        say throttle_count "$counter"
    done
    has_flags=
    for flags in "$root"/sys/devices/platform/{,soc*/}*firmware/get_throttled; do
        [ -r "$flags" ] && has_flags=yes && say throttled "$flags"
    done
    if [ -z "$has_flags" ] && command -v vcgencmd >/dev/null; then
        timeout 2 vcgencmd get_throttled </dev/null 2>/dev/null | grep '^throttled='
    fi
    echo
done
