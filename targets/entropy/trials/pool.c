/* The pool's own calls, starting from full credit so that no top-up falls inside the span. */
#include <string.h>

#include "commands.h"
#include "spans.h"
#include "qrig/entropy.h"
#include "reply_check.h"
#include "session.h"
#include "wipe.h"

qr_status qr_trial_pool(const qr_command *command, qr_reply *reply)
{
    uint8_t input[QR_FETCH_MAX], output[QR_FETCH_MAX] = {0};
    const char *op = qr_command_text(command, "op");
    qr_reading start, end;
    qr_status status = QR_OK;
    size_t size;

    if (op == NULL || !qr_session_fetch_size(command, &size)) {
        return QR_BAD_ARGUMENT;
    }
    bool both = strcmp(op, "both") == 0;
    bool inject = both || strcmp(op, "inject") == 0;
    bool extract = both || strcmp(op, "extract") == 0;
    if (!inject && !extract) {
        return QR_BAD_ARGUMENT;
    }
    /* Real hardware bytes, so that the pool is never credited with made-up ones. */
    int bits = qr_port_random(input, size);
    if (bits < 0) {
        return QR_NO_ENTROPY;
    }
    qr_entropy_top_up();

    qr_span_start(&start);
    if (inject) {
        qr_entropy_add(input, size, (size_t)bits);
    }
    if (extract) {
        status = qr_entropy_get(output, size);
    }
    qr_span_end(&end);

    qr_meter_report_stack(reply);
    qr_span_report_cost(reply, "", &start, &end);
    if (status == QR_OK && extract && !qr_reply_is_plausible(output, size)) {
        status = QR_BAD_ENTROPY;
    }
    qr_wipe(input, sizeof input);
    qr_wipe(output, sizeof output);
    return status;
}
