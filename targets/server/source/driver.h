/* What each kind of device implements. */
#ifndef QRIG_DRIVER_H
#define QRIG_DRIVER_H

#include <stdatomic.h>
#include <sys/types.h>

#include "status.h"

enum { QR_RAW_FAILED = -1, QR_RAW_ENDED = -2 };
enum { QUANTIS_PCI = 1, QUANTIS_USB = 2 };

typedef struct qr_raw qr_raw;
typedef struct qr_ledger qr_ledger;

typedef struct {
    void *pointer;
    int descriptor;
    /* A file that holds so many bytes and no more. Reading ahead would waste them. */
    bool is_finite;
    qr_ledger *ledger; /* for such a file, if its bytes are credited */
} qr_raw_handle;

/* Any of these may hang, and another thread may then use a second handle. */
typedef struct {
    bool (*open)(qr_raw *raw, qr_raw_handle *handle, char error[QR_MESSAGE_MAX]);
    /* A count, which may be short or zero, or QR_RAW_*. */
    ssize_t (*read)(qr_raw *raw, qr_raw_handle *handle, uint8_t *out, size_t length,
                    char error[QR_MESSAGE_MAX]);
    void (*close)(qr_raw *raw, qr_raw_handle *handle);
} qr_raw_driver;

struct qr_raw {
    const qr_raw_driver *driver; /* NULL for the system pool */
    const char *label;
    bool is_quantum;
    /* Its bytes earn credit, so none may be read twice. Assessing a file does not use it up. */
    bool is_credited;

    struct {
        void *library;
        int type;
        unsigned number;
        int (*count)(int type);
        int (*modules_status)(int type, unsigned number);
        int (*open)(int type, unsigned number, void **handle);
        int (*read)(void *handle, void *out, size_t length);
        void (*close)(void *handle);
        char *(*describe)(int error);
        char *(*describe_fully)(int type, int error); /* NULL if the library lacks it */
    } quantis;

    struct {
        char path[4096];
        /* A pipe that was given up. Its writer would be signalled if nobody had it open. */
        _Atomic int parked_pipe;
    } file;
};

extern const qr_raw_driver qr_file_driver, qr_quantis_driver;
/* Closes the parked pipe, if there is one. */
void qr_file_release(qr_raw *raw);
bool qr_quantis_load(qr_raw *raw, char error[QR_MESSAGE_MAX]);

#endif
