/* ID Quantique's libQuantis, which the device's owner installs. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "usb_trial.h"

#define LIBRARY_VARIABLE "QRIG_QUANTIS_LIBRARY"

static void *open_library(char error[QR_MESSAGE_MAX])
{
    const char *named = secure_getenv(LIBRARY_VARIABLE);
    bool is_named = named != NULL && named[0] != '\0';
    /* Never unloaded: a read that has hung is still inside it. */
    void *library = dlopen(is_named ? named : "libQuantis.so", RTLD_NOW | RTLD_NODELETE);

    if (library == NULL) {
        snprintf(error, QR_MESSAGE_MAX,
                 "cannot load libQuantis (%.140s). Install ID Quantique's library, or "
                 "set " LIBRARY_VARIABLE " to its path",
                 dlerror());
    }
    return library;
}

/* The maker's libQuantis-NoHw has the same functions, over a small pseudo-random generator. */
static bool is_imitation(void *library)
{
    Dl_info info;
    bool found = dladdr(dlsym(library, "QuantisOpen"), &info) != 0;
    char *path = found ? realpath(info.dli_fname, NULL) : NULL;
    bool imitation = dlsym(library, "QuantisRandR") != NULL ||
                     (path != NULL && strcasestr(strrchr(path, '/'), "NoHw") != NULL);

    free(path);
    return imitation;
}

bool qr_quantis_load(qr_raw *raw, char error[QR_MESSAGE_MAX])
{
    const struct {
        const char *name;
        void *function;
    } wanted[] = {
        {"QuantisCount", &raw->quantis.count},
        {"QuantisGetModulesStatus", &raw->quantis.modules_status},
        {"QuantisOpen", &raw->quantis.open},
        {"QuantisReadHandled", &raw->quantis.read},
        {"QuantisClose", &raw->quantis.close},
        {"QuantisStrError", &raw->quantis.describe},
    };
    void *library = open_library(error);

    if (library == NULL) {
        return false;
    }
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        void *address = dlsym(library, wanted[i].name);
        if (address == NULL) {
            snprintf(error, QR_MESSAGE_MAX, "this libQuantis has no %s", wanted[i].name);
            return false;
        }
        memcpy(wanted[i].function, &address, sizeof address);
    }
    void *optional = dlsym(library, "QuantisFullStrError");
    memcpy(&raw->quantis.describe_fully, &optional, sizeof optional);
    raw->quantis.library = library;
    raw->is_quantum = !is_imitation(library);
    if (!raw->is_quantum) {
        raw->label = "quantis-nohw";
    }
    return true;
}

static void explain(const qr_raw *raw, const char *what, int code, char error[QR_MESSAGE_MAX])
{
    /* Only the fuller form knows libusb's codes, which a failed USB read returns. */
    const char *text = raw->quantis.describe_fully != NULL
                           ? raw->quantis.describe_fully(raw->quantis.type, code)
                           : raw->quantis.describe(code);

    snprintf(error, QR_MESSAGE_MAX, "cannot %s %s %u: %.120s (%d)", what, raw->label,
             raw->quantis.number, text == NULL ? "unknown error" : text, code);
}

/* The library reports any failure to open as a missing card, or for USB as an I/O error. The system
 * call that failed has left the real cause in errno. */
static void explain_opening(const qr_raw *raw, int code, int cause, char error[QR_MESSAGE_MAX])
{
    unsigned number = raw->quantis.number;
    bool is_denied = cause == EACCES || cause == EPERM;

    if (is_denied && raw->quantis.type == QUANTIS_USB) {
        snprintf(error, QR_MESSAGE_MAX,
                 "no permission to open %s %u. Add a udev rule that lets this user read and write "
                 "the USB device with the vendor id 0aba, then plug it in again",
                 raw->label, number);
    } else if (is_denied) {
        snprintf(error, QR_MESSAGE_MAX,
                 "no permission to open %s %u. Give this user read access to /dev/qrandom%u",
                 raw->label, number, number);
    } else if (cause == EBUSY) {
        snprintf(error, QR_MESSAGE_MAX, "%s %u is in use by another program", raw->label, number);
    } else {
        explain(raw, "open", code, error);
    }
}

static bool open_quantis(qr_raw *raw, qr_raw_handle *handle, char error[QR_MESSAGE_MAX])
{
    int type = raw->quantis.type, count = raw->quantis.count(type);
    unsigned number = raw->quantis.number;

    if (count < 0) {
        explain(raw, "look for", count, error);
        return false;
    }
    if (count <= (int)number) {
        snprintf(error, QR_MESSAGE_MAX, "there is no %s %u: the library sees %d", raw->label,
                 number, count);
        return false;
    }
    int result = type == QUANTIS_USB ? qr_usb_trial(raw->quantis.library, number) : 0;
    if (result < 0) {
        explain_opening(raw, result, errno, error);
        return false;
    }
    errno = 0;
    /* This opens the device itself, which a USB one allows only while we have not. */
    result = raw->quantis.modules_status(type, number);
    if (result == 0) {
        snprintf(error, QR_MESSAGE_MAX, "%s %u has no working module", raw->label, number);
        return false;
    }
    *handle = (qr_raw_handle){0};
    if (result > 0) {
        errno = 0;
        result = raw->quantis.open(type, number, &handle->pointer);
    }
    if (result < 0) {
        explain_opening(raw, result, errno, error);
        return false;
    }
    return true;
}

static ssize_t read_quantis(qr_raw *raw, qr_raw_handle *handle, uint8_t *out, size_t length,
                            char error[QR_MESSAGE_MAX])
{
    int count = raw->quantis.read(handle->pointer, out, length);

    if (count < 0 || (size_t)count > length) {
        explain(raw, "read", count, error);
        return QR_RAW_FAILED;
    }
    return count;
}

static void close_quantis(qr_raw *raw, qr_raw_handle *handle)
{
    raw->quantis.close(handle->pointer);
}

const qr_raw_driver qr_quantis_driver = {open_quantis, read_quantis, close_quantis};
