/* qrig-sample SOURCE COUNT writes a source's raw bytes, untested and unhashed, for `qrig assess`.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "health.h"
#include "raw.h"
#include "source.h"

static ssize_t read_some(qr_raw *raw, qr_raw_handle *handle, uint8_t *out, size_t length,
                         char error[QR_MESSAGE_MAX])
{
    if (raw->driver != NULL) {
        return raw->driver->read(raw, handle, out, length, error);
    }
    snprintf(error, QR_MESSAGE_MAX, "the kernel's pool is not ready");
    return qr_system_take(out, length) ? (ssize_t)length : QR_RAW_FAILED;
}

int main(int argc, char **argv)
{
    static qr_raw raw;
    qr_raw_handle handle;
    char error[QR_MESSAGE_MAX] = "usage: qrig-sample SOURCE COUNT";
    uint8_t chunk[QR_CHUNK_BYTES];
    ssize_t count = 0;

    if (argc != 3 || !qr_raw_prepare(&raw, argv[1], error) ||
        (raw.driver != NULL && !raw.driver->open(&raw, &handle, error))) {
        fprintf(stderr, "%s\n", error);
        return EXIT_FAILURE;
    }
    for (size_t left = strtoull(argv[2], NULL, 10); left > 0 && count >= 0;) {
        count = read_some(&raw, &handle, chunk, left < sizeof chunk ? left : sizeof chunk, error);
        if (count > 0) {
            left -= fwrite(chunk, 1, (size_t)count, stdout);
        } else if (count == 0) {
            usleep(1000);
        }
    }
    if (raw.driver != NULL) {
        raw.driver->close(&raw, &handle);
    }
    if (count == QR_RAW_FAILED) {
        fprintf(stderr, "%s\n", error);
    }
    return count == QR_RAW_FAILED || fflush(stdout) != 0;
}
