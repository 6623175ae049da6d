/* wolfSSL's randomness, straight from the kernel. Its own generator costs each session a self-test.
 */
#include <errno.h>
#include <sys/random.h>
#include <wolfssl/options.h>

int qr_server_random(unsigned char *out, unsigned length)
{
    while (length > 0) {
        ssize_t got = getrandom(out, length, 0);
        if (got < 0 && errno != EINTR) {
            return -1;
        }
        if (got > 0) {
            out += got;
            length -= (unsigned)got;
        }
    }
    return 0;
}
