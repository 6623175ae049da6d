#!/bin/sh
# gate.sh RUN BASELINES: fails if RUN is worse than main's last run of the same campaign.
set -eu
run=$1
base=$2/$(printf %s "$QRIG_CAMPAIGN" | sha256sum | cut -c1-16)
status=0

if [ -d "$base" ]; then
    qrig compare "$base" "$run" --fail-above "$QRIG_FAIL_ABOVE" \
        --markdown "$run/comparison.md" --html "$run/comparison.html" || status=$?
    [ ! -f "$run/comparison.md" ] || cat "$run/comparison.md" >>"$GITHUB_STEP_SUMMARY"
else
    echo "Not compared: main has not run this campaign here yet." | tee -a "$GITHUB_STEP_SUMMARY"
fi

# Even after a regression. It has been merged, and would otherwise fail every later change.
if [ "$QRIG_IS_MAIN" = true ]; then
    mkdir -p "$2"
    rm -rf "$base.new"
    cp -R "$run" "$base.new"
    rm -rf "$base" "$base.new"/comparison.*
    mv "$base.new" "$base"
fi
exit "$status"
