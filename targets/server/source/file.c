/* A character device, a pipe or an ordinary file. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "raw.h"

enum { POLL_MS = 100 };

static bool open_file(qr_raw *raw, qr_raw_handle *handle, char error[QR_MESSAGE_MAX])
{
    int descriptor = open(raw->file.path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct stat status;

    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        snprintf(error, QR_MESSAGE_MAX, "cannot open %.180s: %m", raw->file.path);
        if (descriptor >= 0) {
            close(descriptor);
        }
        return false;
    }
    qr_raw_release(raw);
    bool is_finite = S_ISREG(status.st_mode) || S_ISBLK(status.st_mode);
    /* A file that was written anew starts again. The health tests notice if it is the same. */
    if (atomic_exchange(&raw->file.inode, status.st_ino) != status.st_ino ||
        (S_ISREG(status.st_mode) && status.st_size < raw->file.offset)) {
        raw->file.offset = 0;
    }
    *handle = (qr_raw_handle){.descriptor = descriptor, .is_finite = is_finite};
    return true;
}

static ssize_t read_file(qr_raw *raw, qr_raw_handle *handle, uint8_t *out, size_t length,
                         char error[QR_MESSAGE_MAX])
{
    if (poll(&(struct pollfd){.fd = handle->descriptor, .events = POLLIN}, 1, POLL_MS) <= 0) {
        return 0;
    }
    ssize_t count = handle->is_finite ? pread(handle->descriptor, out, length, raw->file.offset)
                                      : read(handle->descriptor, out, length);
    if (count > 0) {
        raw->file.offset += count;
        return count;
    }
    if (count == 0) {
        snprintf(error, QR_MESSAGE_MAX, "%.180s has ended", raw->file.path);
        return QR_RAW_ENDED;
    }
    if (errno == EAGAIN || errno == EINTR) {
        return 0;
    }
    snprintf(error, QR_MESSAGE_MAX, "cannot read %.180s: %m", raw->file.path);
    return QR_RAW_FAILED;
}

static void close_file(qr_raw *raw, qr_raw_handle *handle)
{
    struct stat status;
    int descriptor = handle->descriptor;

    if (fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode)) {
        descriptor = atomic_exchange(&raw->file.parked_pipe, descriptor);
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
}

const qr_raw_driver qr_file_driver = {open_file, read_file, close_file};
