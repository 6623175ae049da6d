description: A stub
compatible: "espressif,esp32-gpio"
include: base.yaml
