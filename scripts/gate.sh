#!/bin/sh
# gate.sh RUN KEPT: fails if RUN is worse than the level accepted for main's runs of its campaign.
set -eu
run=$1
history=$2/$(printf %s "$QRIG_CAMPAIGN" | sha256sum | cut -c1-16)-runs
mkdir -p "$history"
set -- --fail-above "$QRIG_FAIL_ABOVE" --out "$run/../history"

if [ "$QRIG_IS_MAIN" = true ]; then
    kept=$(mktemp -d "$history/$(date -u +%Y%m%d-%H%M%S)-XXXX")
    cp -R "$run/." "$kept"
    set -- "$@" ${QRIG_ACCEPT:+--accept "$QRIG_ACCEPT"} "$history"
else
    [ ! -f "$history/accepted.json" ] || set -- "$@" --accepted "$history/accepted.json"
    set -- "$@" "$run"
    [ -z "$(ls "$history")" ] || set -- "$@" "$history"
fi

status=0
said=$(qrig history "$@") || status=$?
printf '%s\n' "$said"
# Indented, it is shown as it is, whatever the cells' names hold.
printf '%s\n' "$said" | sed 's/^/    /' >>"$GITHUB_STEP_SUMMARY"
exit "$status"
