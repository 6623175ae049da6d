# Compiles and links the Zephyr images. Nothing is run.
name: Zephyr build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - platform: esp32_devkitc/esp32/procpu
            toolchain: xtensa-espressif_esp32_zephyr-elf
          - platform: esp32s3_devkitc/esp32s3/procpu
            toolchain: xtensa-espressif_esp32s3_zephyr-elf
          - platform: esp32c3_devkitm
            toolchain: riscv64-zephyr-elf
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v5
        with:
          path: qrig
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: zephyrproject-rtos/action-zephyr-setup@v1
        with:
          app-path: qrig
          toolchains: ${{ matrix.toolchain }}
      - name: Install qrig, the libraries' sources and the Wi-Fi blobs
        run: |
          pip install ./qrig
          qrig sources
          west blobs fetch hal_espressif
      - name: Build the agent's scenarios
        run: >-
          west twister --build-only --inline-logs
          --platform "$PLATFORM" --testsuite-root qrig/targets/ports/zephyr/app
      - name: Build the sample
        run: west build --board "$PLATFORM" qrig/targets/ports/zephyr/sample
      - name: Build the primitives
        run: west build --pristine --board "$PLATFORM" qrig/targets/ports/zephyr/primitives
      - name: Build the token
        run: west build --pristine --board "$PLATFORM" qrig/targets/ports/zephyr/token
