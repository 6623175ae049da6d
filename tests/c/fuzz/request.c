/* The server's paths, queries, Proxy-Uri and Accept header. */
#include "request.h"

#include <assert.h>
#include <stdint.h>

#include "wire.h"

static void check(const qr_request *request)
{
    bool gives_bytes = request->route == QR_ROUTE_ENTROPY || request->route == QR_ROUTE_NUMBER;
    size_t most = request->route == QR_ROUTE_NUMBER ? QR_NUMBER_BYTES : 4096;

    if (gives_bytes && qr_request_complaint(request, 4096) == NULL) {
        assert(request->bytes >= 1 && request->bytes <= most && request->path < QR_PATHS);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    qr_text text = {(const char *)data, size};
    qr_request request = qr_request_for(text);

    check(&request);
    request = qr_request_for(qr_text_of(QR_ENTROPY_PATH));
    qr_request_add_query(&request, text);
    check(&request);
    if (qr_request_from_uri(&request, text, QR_ORIGINAL_ORIGIN)) {
        assert(data[sizeof QR_ORIGINAL_ORIGIN - 1] == '/');
        check(&request);
    }
    assert(qr_format_for(text) <= QR_NOT_ACCEPTABLE);
    return 0;
}
