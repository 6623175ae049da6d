/* Where the heap is. The harness reads its size from these two symbols. */

/* These are the limits that Zephyr gives to malloc. An ESP32's includes what its boot loader used. */
#ifdef CONFIG_HAS_ESPRESSIF_HAL
qr_ram_end = _heap_sentry;
#else
qr_ram_end = CONFIG_SRAM_BASE_ADDRESS + CONFIG_SRAM_SIZE * 1024;
#endif

#ifndef CONFIG_QRIG_MALLOC_TAKES_THE_REST
qr_heap_start = ALIGN(ABSOLUTE(_end), 16);
#endif

#if CONFIG_QRIG_HEAP_SIZE == 0
qr_heap_end = qr_ram_end & ~15;
ASSERT(qr_heap_start + 1024 <= qr_heap_end, "qrig: no RAM is left for the heap")
#else
qr_heap_end = qr_heap_start + CONFIG_QRIG_HEAP_SIZE;
ASSERT(qr_heap_end <= qr_ram_end, "qrig: CONFIG_QRIG_HEAP_SIZE is more than the RAM that is left")
#endif
