description: A stub
compatible: "espressif,esp32-usb-serial"
include: base.yaml
