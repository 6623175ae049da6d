"""ESP32 boards on serial ports: finding, locking, flashing and resetting them."""
