description: A stub
compatible: "espressif,esp32-wifi"
include: base.yaml
