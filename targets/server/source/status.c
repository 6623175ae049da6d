#include "status.h"

const char *qr_source_state_name(qr_source_state state)
{
    static const char *const names[] = {
        [QR_SOURCE_HEALTHY] = "healthy",       [QR_SOURCE_STARTING] = "starting",
        [QR_SOURCE_UNREADABLE] = "unreadable", [QR_SOURCE_HUNG] = "hung",
        [QR_SOURCE_ENDED] = "ended",           [QR_SOURCE_UNHEALTHY] = "unhealthy",
    };
    return names[state];
}
