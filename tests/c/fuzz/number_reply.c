/* The original server's JSON, which the firmware and the proxy read. */
#include "number_reply.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    qr_number_reply reply;
    char digits[24];
    uint64_t number;

    if (qr_number_reply_parse(&reply, data, size) && !reply.is_error) {
        memcpy(&number, reply.bytes, sizeof number);
        int length = snprintf(digits, sizeof digits, "%" PRIu64, number);
        assert(memmem(data, size, digits, (size_t)length) != NULL);
        assert(strlen(reply.source) < sizeof reply.source && !strpbrk(reply.source, " \"\\\n*"));
    }
    return 0;
}
