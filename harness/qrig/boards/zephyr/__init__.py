"""Boards that run Zephyr: ESP32 chips, simulated ones, and QEMU's."""
