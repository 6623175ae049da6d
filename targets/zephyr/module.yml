# Makes this folder a Zephyr module by itself, since it is all that a wheel ships.
name: qrig
build:
  cmake: .
  kconfig: ports/zephyr/Kconfig
  settings:
    dts_root: ports/zephyr
