/* The names of sources. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "raw.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static qr_raw raw;
    char *spec = strndup((const char *)data, size);
    qr_spec_kind kind = qr_raw_parse(&raw, spec);

    assert(!raw.is_quantum && raw.quantis.number < 1000);
    assert(kind != QR_SPEC_FILE || strcmp(raw.file.path, spec + strlen("device:")) == 0);
    free(spec);
    return 0;
}
