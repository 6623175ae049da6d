# Links the images for each chip, and runs them on the emulated board.
name: Zephyr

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
            tests: esp32_chip
          - platform: esp32s3_devkitc/esp32s3/procpu
            toolchain: xtensa-espressif_esp32s3_zephyr-elf
            tests: esp32s3_chip
          - platform: esp32c3_devkitm
            toolchain: riscv64-zephyr-elf
            tests: esp32c3_chip
          - platform: esp32c6_devkitc/esp32c6/hpcore
            toolchain: riscv64-zephyr-elf
            tests: esp32c6_chip
          - platform: qemu_riscv32
            toolchain: riscv64-zephyr-elf
            tests: test_qemu
    env:
      PLATFORM: ${{ matrix.platform }}
      TESTS: ${{ matrix.tests }}
      ZEPHYR_BASE: ${{ github.workspace }}/zephyr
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
      - name: Install qrig, its tools and the Wi-Fi blobs
        run: |
          pip install --editable './qrig[dev]'
          qrig doctor --install
          west blobs fetch hal_espressif
      - name: Test with this workspace
        working-directory: qrig
        run: pytest tests/boards/zephyr/firmware/real -rP -k "$TESTS"
      - name: Build the agent's scenarios
        if: matrix.platform != 'qemu_riscv32'
        run: >-
          west twister --build-only --inline-logs
          --platform "$PLATFORM" --testsuite-root qrig/targets/ports/zephyr/app
