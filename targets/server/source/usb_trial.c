#include "usb_trial.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/types.h>

enum { VENDOR = 0x0aba, PRODUCT = 0x0102, CONFIGURATION = 1, INTERFACE = 0 };
enum { ERROR_ACCESS = -3, ERROR_BUSY = -6 };

/* The device descriptor of USB 2.0, section 9.6.1. */
typedef struct {
    uint8_t before[8];
    uint16_t vendor, product;
    uint8_t after[6];
} descriptor;

typedef struct {
    int (*init)(void **context);
    void (*exit)(void *context);
    ssize_t (*get_device_list)(void *context, void ***devices);
    void (*free_device_list)(void **devices, int unreference);
    int (*get_device_descriptor)(void *device, descriptor *out);
    int (*open)(void *device, void **handle);
    void (*close)(void *handle);
    int (*set_configuration)(void *handle, int configuration);
    int (*claim_interface)(void *handle, int interface);
    int (*release_interface)(void *handle, int interface);
} libusb;

static bool find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);

    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static bool load(void *library, libusb *usb)
{
#define FIND(name) find(library, "libusb_" #name, &usb->name)
    return FIND(init) && FIND(exit) && FIND(get_device_list) && FIND(free_device_list) &&
           FIND(get_device_descriptor) && FIND(open) && FIND(close) && FIND(set_configuration) &&
           FIND(claim_interface) && FIND(release_interface);
}

static int try_device(const libusb *usb, void *device)
{
    void *handle;
    int result = usb->open(device, &handle);

    if (result != 0) {
        return result;
    }
    if ((result = usb->set_configuration(handle, CONFIGURATION)) == 0 &&
        (result = usb->claim_interface(handle, INTERFACE)) == 0) {
        usb->release_interface(handle, INTERFACE);
    }
    usb->close(handle);
    return result;
}

int qr_usb_trial(void *library, unsigned number)
{
    libusb usb;
    void *context, **devices;
    descriptor found;
    int result = 0;

    if (!load(library, &usb) || usb.init(&context) != 0) {
        return 0;
    }
    if (usb.get_device_list(context, &devices) >= 0) {
        for (void **device = devices; *device != NULL; device++) {
            if (usb.get_device_descriptor(*device, &found) == 0 && found.vendor == VENDOR &&
                found.product == PRODUCT && number-- == 0) {
                result = try_device(&usb, *device);
                break;
            }
        }
        usb.free_device_list(devices, 1);
    }
    usb.exit(context);
    errno = result == ERROR_ACCESS ? EACCES : result == ERROR_BUSY ? EBUSY : 0;
    return result;
}
