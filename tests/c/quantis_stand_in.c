/* libQuantis as documented, over the kernel's generator. The first word of the file that
 * QUANTIS_MODE_FILE names says how it behaves just now. */
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum { PCI = 1, USB = 2, MOST_READ = 16 << 20 };
enum { BAD_NUMBER = -102, BAD_SIZE = -103, IO_ERROR = -107, NO_DEVICE = -108 };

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
    return (type == PCI || type == USB) && !is("gone");
}

int QuantisOpen(int type, unsigned number, handle **opened)
{
    if (number >= (unsigned)QuantisCount(type)) {
        return is("gone") ? NO_DEVICE : BAD_NUMBER;
    }
    /* A USB device can be claimed once. */
    if (type == USB && usb_handles++ > 0) {
        usb_handles--;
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
    if (strcmp(mode, "gone") == 0 || strcmp(mode, "error") == 0 || strcmp(mode, "no-module") == 0) {
        return strcmp(mode, "gone") == 0 ? NO_DEVICE : IO_ERROR;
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
    return error == IO_ERROR ? "Input/output error" : error == NO_DEVICE ? "No such device" : NULL;
}
