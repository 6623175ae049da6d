#include "guard.h"

#include <stdio.h>
#include <strings.h>

#include "kme.h"

#define MINUTE_NS UINT64_C(60000000000)
enum { MOST_CLIENTS = 1024, IDS_KEPT = 65536 };

typedef struct {
    uint32_t address, granted;
    uint64_t until_ns;
} allowance;

static allowance allowances[MOST_CLIENTS];
static char seen[IDS_KEPT][QR_KEY_ID_MAX + 1];
static uint64_t noted;

bool qr_guard_grant(uint32_t address, uint32_t limit, uint64_t now_ns)
{
    allowance *own = NULL, *spare = NULL;

    for (allowance *each = allowances; each < allowances + MOST_CLIENTS; each++) {
        if (each->until_ns <= now_ns) {
            spare = each;
        } else if (each->address == address) {
            own = each;
        }
    }
    /* With no room a newcomer waits: forgetting somebody would give them a new allowance. */
    if (own == NULL && (own = spare) != NULL) {
        *own = (allowance){.address = address, .until_ns = now_ns + MINUTE_NS};
    }
    if (own == NULL || own->granted >= limit) {
        return false;
    }
    own->granted++;
    return true;
}

bool qr_guard_has_seen(const char *key_id)
{
    for (uint64_t i = 0; i < noted && i < IDS_KEPT; i++) {
        if (strcasecmp(seen[i], key_id) == 0) {
            return true;
        }
    }
    return false;
}

void qr_guard_note(const char *key_id)
{
    snprintf(seen[noted++ % IDS_KEPT], sizeof *seen, "%s", key_id);
}
