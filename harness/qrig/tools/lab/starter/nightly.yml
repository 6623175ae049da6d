# Measures every night, keeps the runs, and fails when a figure has crept over its accepted level.
name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: To accept the last run's levels and measure nothing, give the reason
        default: ""

permissions:
  contents: read

jobs:
  measure:
    runs-on: [self-hosted, linux]
    # One job at a time, and none is stopped half way for a newer one.
    concurrency:
      group: qrig-lab
      cancel-in-progress: false
    timeout-minutes: 720
    env:
      ACCEPT: ${{ inputs.accept }}
      FAIL_ABOVE: ${{ vars.QRIG_FAIL_ABOVE || '5' }}
      KEPT_IN: ${{ vars.QRIG_HISTORY }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install qrig
        run: |
          python3 -m venv .venv
          .venv/bin/pip install --quiet --requirement requirements.txt
          echo "$PWD/.venv/bin" >>"$GITHUB_PATH"
      - name: Find the history
        # Outside the checkout, which each job cleans, and apart for each branch.
        run: echo "HISTORY=${KEPT_IN:-$HOME/qrig-history}/$GITHUB_REPOSITORY/${GITHUB_REF_NAME//\//-}" >>"$GITHUB_ENV"
      - name: Measure
        if: env.ACCEPT == ''
        env:
          QRIG_WIFI_SSID: ${{ secrets.QRIG_WIFI_SSID }}
          QRIG_WIFI_PASSWORD: ${{ secrets.QRIG_WIFI_PASSWORD }}
        run: |
          run="$HISTORY/$(date -u +%Y%m%d-%H%M%S)"
          status=0
          pytest --campaign=campaign.toml --qrig-out="$run" --junitxml=results/junit.xml \
            --qrig-label="job=$GITHUB_RUN_ID" || status=$?
          [ ! -f "$run/report.html" ] || cp "$run/report.html" results/
          exit "$status"
      - name: Gate on the history
        if: ${{ !cancelled() }}
        shell: bash
        run: |
          qrig history "$HISTORY" --fail-above "$FAIL_ABOVE" --out results \
            ${ACCEPT:+--accept "$ACCEPT"}
      - name: Upload the report and the history
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: qrig-${{ github.run_number }}-${{ github.run_attempt }}
          path: |
            results/*.*
