# Answers each byte of input with the processor's state, and then an empty line.

# A Pi's kernel fetches the flags every 2 seconds and clears them, so a dip shows in these files for
# only that long. Looking at them in between starts no process.
declare -A watched seen
for file in "$root"/sys/devices/platform/{,soc*/}*firmware/get_throttled; do
    [ -r "$file" ] && watched[$file]=recent_flags
done
for file in "$root"/sys/class/hwmon/*/in0_lcrit_alarm; do
    kind=
    { read -r kind <"${file%/*}/name"; } 2>/dev/null
    [ "$kind" = rpi_volt ] && watched[$file]=recent_alarm
done
patience=()
[ -z "${watched[*]}" ] || patience=(-t 0.5)

while :; do
    request=
    read -r -N 1 "${patience[@]}" request || [ $? -gt 128 ] || break
    for file in "${!watched[@]}"; do
        value=
        { read -r value <"$file"; } 2>/dev/null
        seen["${watched[$file]}=${value//[^0-9a-fA-Fx]/?}"]=yes
    done
    [ -n "$request" ] || continue
    for fact in "${!seen[@]}"; do
        printf '%s\n' "$fact"
    done
    seen=()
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
    if command -v vcgencmd >/dev/null; then
        timeout 2 vcgencmd get_throttled </dev/null 2>/dev/null | grep '^throttled='
    fi
    echo
done
