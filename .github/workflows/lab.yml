# Measures the lab's boards. docs/automation.md says how to set the runner up.
name: Lab campaign

on:
  workflow_dispatch:
    inputs:
      campaign:
        description: A shipped campaign, or the path of a campaign file
        default: paper
      accept:
        description: To accept this run of main as the new level, give the reason
        default: ""
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  campaign:
    # A fork's code must never run beside the boards. With no rig there is no runner to wait for.
    if: >-
      vars.QRIG_RIG != '' &&
      (github.event_name != 'pull_request' ||
      github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: [self-hosted, linux]
    # One job at a time, and none is stopped half way for a newer one.
    concurrency:
      group: qrig-lab
      cancel-in-progress: false
    timeout-minutes: 720
    env:
      QRIG_RIG: ${{ vars.QRIG_RIG }}
      QRIG_CAMPAIGN: ${{ inputs.campaign || 'quick' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install qrig
        run: |
          python3 -m venv .venv
          .venv/bin/pip install --quiet .
      - name: Check the rig and measure
        env:
          QRIG_WIFI_SSID: ${{ secrets.QRIG_WIFI_SSID }}
          QRIG_WIFI_PASSWORD: ${{ secrets.QRIG_WIFI_PASSWORD }}
        run: |
          .venv/bin/qrig doctor --rig "$QRIG_RIG" || echo "Carrying on with the boards that work."
          .venv/bin/pytest --rig="$QRIG_RIG" --campaign="$QRIG_CAMPAIGN" \
            --qrig-out=results/run --junitxml=results/junit.xml
      - name: Gate on main's history
        env:
          QRIG_FAIL_ABOVE: ${{ vars.QRIG_FAIL_ABOVE || '5' }}
          QRIG_ACCEPT: ${{ inputs.accept }}
          QRIG_IS_MAIN: ${{ github.ref == 'refs/heads/main' }}
        run: PATH="$PWD/.venv/bin:$PATH" sh scripts/gate.sh results/run "$RUNNER_TOOL_CACHE/qrig/$GITHUB_REPOSITORY"
      - name: Upload the report and the run folder
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: qrig-run-${{ github.run_number }}-${{ github.run_attempt }}
          path: results/
