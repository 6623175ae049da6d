/* A character device, a serial port, a pipe or an ordinary file. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "ledger.h"

enum { POLL_MS = 100 };

/* The kernel starts a port as a terminal, which edits what arrives and echoes it to the device. The
 * port is left raw, or the echo would come back between two openings. */
static bool make_raw(int descriptor)
{
    struct termios before, settings;

    if (tcgetattr(descriptor, &before) != 0) {
        return false;
    }
    settings = before;
    cfmakeraw(&settings);
    /* That leaves some flow control and case mapping on, and would read a break as a zero. */
    settings.c_iflag = IGNBRK;
    settings.c_cflag |= CLOCAL | CREAD;
    bool was_edited = settings.c_iflag != before.c_iflag || settings.c_lflag != before.c_lflag;
    return tcsetattr(descriptor, TCSANOW, &settings) == 0 &&
           (!was_edited || tcflush(descriptor, TCIOFLUSH) == 0);
}

/* Returns what could not be done, or NULL. */
static const char *prepare(qr_raw *raw, qr_raw_handle *handle)
{
    struct stat status;

    if (handle->descriptor < 0 || fstat(handle->descriptor, &status) != 0) {
        return "open";
    }
    if (isatty(handle->descriptor) && !make_raw(handle->descriptor)) {
        return "set raw mode on";
    }
    handle->is_finite = S_ISREG(status.st_mode) || S_ISBLK(status.st_mode);
    if (handle->is_finite && raw->is_credited &&
        (handle->ledger = qr_ledger_new(handle->descriptor, raw->file.path)) == NULL) {
        return "open";
    }
    return NULL;
}

void qr_file_release(qr_raw *raw)
{
    int parked = atomic_exchange(&raw->file.parked_pipe, -1);

    if (parked >= 0) {
        close(parked);
    }
}

static bool open_file(qr_raw *raw, qr_raw_handle *handle, char error[QR_MESSAGE_MAX])
{
    *handle = (qr_raw_handle){
        .descriptor = open(raw->file.path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)};
    const char *failed = prepare(raw, handle);

    if (failed != NULL) {
        snprintf(error, QR_MESSAGE_MAX, "cannot %s %.180s: %m", failed, raw->file.path);
        if (handle->descriptor >= 0) {
            close(handle->descriptor);
        }
        return false;
    }
    qr_file_release(raw);
    return true;
}

static ssize_t read_file(qr_raw *raw, qr_raw_handle *handle, uint8_t *out, size_t length,
                         char error[QR_MESSAGE_MAX])
{
    if (handle->ledger != NULL) {
        return qr_ledger_read(handle->ledger, out, length, error);
    }
    if (poll(&(struct pollfd){.fd = handle->descriptor, .events = POLLIN}, 1, POLL_MS) <= 0) {
        return 0;
    }
    ssize_t count = read(handle->descriptor, out, length);
    if (count > 0) {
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

    qr_ledger_free(handle->ledger);
    if (fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode)) {
        descriptor = atomic_exchange(&raw->file.parked_pipe, descriptor);
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
}

const qr_raw_driver qr_file_driver = {open_file, read_file, close_file};
