/* The hooks, memory aside, that config/firmware_settings.h gives to wolfSSL. */
#include <wolfssl/options.h>
#include <wolfssl/internal.h>

#include "qrig/calendar.h"
#include "qrig/entropy.h"
#include "qrig/port.h"

int qr_wolfssl_random(unsigned char *out, unsigned length)
{
    return qr_entropy_get(out, length) == QR_OK ? 0 : RNG_FAILURE_E;
}

time_t qr_wolfssl_time(time_t *out)
{
    time_t now = (time_t)qr_calendar_now();

    if (out != NULL) {
        *out = now;
    }
    return now;
}

word32 LowResTimer(void)
{
    return (word32)qr_calendar_now();
}

sword64 TimeNowInMilliseconds(void)
{
    return (sword64)(qr_port_now_ns() / 1000000u);
}
