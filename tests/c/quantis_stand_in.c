/* libQuantis as its source behaves, over the kernel's generator. The first word of the file that
 * QUANTIS_MODE_FILE names says how it behaves just now. */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum { PCI = 1, USB = 2, MOST_READ = 16 << 20 };
enum { BAD_NUMBER = -102, BAD_SIZE = -103, IO_ERROR = -107, NO_DEVICE = -108, BAD_STATUS = -110 };
/* A failed USB transfer returns libusb's own code. */
enum { LIBUSB_ACCESS = -3, LIBUSB_NO_DEVICE = -4, LIBUSB_BUSY = -6 };

typedef struct {
    int type;
    size_t position;
} handle;

static atomic_int usb_handles;

#ifdef NO_HARDWARE
int QuantisRandR(void)
{
    return 0;
}
#endif

static void current_mode(char mode[32])
{
    int file = open(getenv("QUANTIS_MODE_FILE"), O_RDONLY);
    ssize_t length = read(file, mode, 31);

    mode[length < 0 ? 0 : length] = '\0';
    close(file);
}

static int is(const char *wanted)
{
    char mode[32];

    current_mode(mode);
    return strcmp(mode, wanted) == 0;
}

int QuantisCount(int type)
{
    if (type == USB && is("no-libusb")) {
        return IO_ERROR;
    }
    return (type == PCI || type == USB) && !is("gone");
}

/* Enough of libusb, which the real library links. A context and a handle each hold a descriptor. */
static int *new_descriptor(void)
{
    int *made = malloc(sizeof *made);

    *made = open("/dev/zero", O_RDONLY);
    return made;
}

int libusb_init(int **context)
{
    *context = new_descriptor();
    return 0;
}

void libusb_exit(int *context)
{
    close(*context);
    free(context);
}

ssize_t libusb_get_device_list(int *context, const unsigned char ***devices)
{
    static const unsigned char hub[18] = {[8] = 0x6b, 0x1d, 2, 0};
    static const unsigned char quantis[18] = {[8] = 0xba, 0x0a, 2, 1};
    static const unsigned char *list[] = {hub, quantis, NULL};

    *devices = list;
    return 2;
}

void libusb_free_device_list(void **devices, int unreference)
{
}

int libusb_get_device_descriptor(const unsigned char *device, void *out)
{
    memcpy(out, device, 18);
    return 0;
}

int libusb_open(const unsigned char *device, int **opened)
{
    if (device[8] != 0xba || is("denied")) {
        return LIBUSB_ACCESS;
    }
    *opened = new_descriptor();
    return 0;
}

void libusb_close(int *opened)
{
    close(*opened);
    free(opened);
}

int libusb_set_configuration(int *opened, int configuration)
{
    return usb_handles > 0 || is("claimed") ? LIBUSB_BUSY : 0;
}

int libusb_claim_interface(int *opened, int interface)
{
    usb_handles++;
    return 0;
}

int libusb_release_interface(int *opened, int interface)
{
    usb_handles--;
    return 0;
}

int QuantisOpen(int type, unsigned number, handle **opened)
{
    if (number >= (unsigned)QuantisCount(type)) {
        return is("gone") ? NO_DEVICE : BAD_NUMBER;
    }
    /* A USB opening that fails never gives its context back. */
    if (type == USB && (is("denied") || is("claimed"))) {
        free(new_descriptor());
    }
    /* Counting needs no permission. Only errno tells why opening failed. */
    if (is("denied")) {
        errno = EACCES;
        return type == USB ? IO_ERROR : NO_DEVICE;
    }
    /* A USB device can be claimed once. */
    if (type == USB && (usb_handles++ > 0 || is("claimed"))) {
        usb_handles--;
        errno = EBUSY;
        return IO_ERROR;
    }
    *opened = calloc(1, sizeof **opened);
    (*opened)->type = type;
    return 0;
}

void QuantisClose(handle *opened)
{
    usb_handles -= opened->type == USB;
    free(opened);
}

int QuantisGetModulesStatus(int type, unsigned number)
{
    handle *opened;
    int result = QuantisOpen(type, number, &opened);

    if (result < 0) {
        return result;
    }
    QuantisClose(opened);
    return is("no-module") ? 0 : 1;
}

int QuantisReadHandled(handle *opened, unsigned char *out, size_t size)
{
    char mode[32];

    current_mode(mode);
    while (strcmp(mode, "hang") == 0) {
        pause();
    }
    if (size > MOST_READ) {
        return BAD_SIZE;
    }
    /* Each read begins by asking for the modules' status. */
    if (strcmp(mode, "gone") == 0 || strcmp(mode, "no-module") == 0) {
        return BAD_STATUS;
    }
    if (strcmp(mode, "error") == 0) {
        return opened->type == USB ? LIBUSB_NO_DEVICE : IO_ERROR;
    }
    size = strcmp(mode, "empty") == 0 ? 0 : strcmp(mode, "short") == 0 && size > 333 ? 333 : size;
    if (getrandom(out, size, 0) != (ssize_t)size) {
        return IO_ERROR;
    }
    for (size_t i = 0; i < size; i++, opened->position++) {
        if (strcmp(mode, "stuck") == 0) {
            out[i] = 0x5a;
        } else if (strcmp(mode, "biased") == 0 && out[i] < 64) {
            out[i] = 0;
        } else if (strcmp(mode, "looping") == 0) {
            unsigned seed = (unsigned)(opened->position % 8192) * 2654435761u;
            out[i] = (unsigned char)(rand_r(&seed) >> 8);
        }
    }
    return (int)size;
}

char *QuantisStrError(int error)
{
    switch (error) {
    case IO_ERROR:
        return "Input/output error";
    case NO_DEVICE:
        return "No such device (it may have been disconnected)";
    case BAD_STATUS:
        return "the module returns an invalid status";
    default:
        return NULL;
    }
}

#ifndef NO_FULL_ERRORS
char *QuantisFullStrError(int type, int error)
{
    return type == USB && error == LIBUSB_NO_DEVICE ? "LIBUSB_ERROR_NO_DEVICE"
                                                    : QuantisStrError(error);
}
#endif
