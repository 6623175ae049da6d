/* The names of sources. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "raw.h"

/* Parsing opens nothing, so the drivers are left out. */
const qr_raw_driver qr_file_driver, qr_quantis_driver;

bool qr_quantis_load(qr_raw *raw, char error[QR_MESSAGE_MAX])
{
    abort();
}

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
