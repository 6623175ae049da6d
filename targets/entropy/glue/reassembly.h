/* Puts a message's fragments straight into their places, for glue/wolfssl_internal.c. wolfSSL joins
 * them by copying, and after a loss holds most of a chain twice. */

enum { MOST_STRETCHES = 16 };

/* What has arrived, in no order and with no two touching. */
typedef struct {
    word32 count;
    struct {
        word32 start, end;
    } each[MOST_STRETCHES];
    DtlsHandShakeHeader header; /* wolfSSL hashes this with the body */
    byte body[];
} assembly;

_Static_assert(offsetof(assembly, body) - offsetof(assembly, header) == DTLS_HANDSHAKE_HEADER_SZ,
               "the body follows the header");

/* Returns false if there is no room for another. */
static int note_stretch(assembly *parts, word32 start, word32 end)
{
    for (word32 at = parts->count; at-- != 0;) {
        if (parts->each[at].start <= end && start <= parts->each[at].end) {
            start = min(start, parts->each[at].start);
            end = max(end, parts->each[at].end);
            parts->each[at] = parts->each[--parts->count];
        }
    }
    if (parts->count == MOST_STRETCHES) {
        return 0;
    }
    parts->each[parts->count].start = start;
    parts->each[parts->count++].end = end;
    return 1;
}

static int qr_DtlsMsgSet(DtlsMsg *message, word32 number, word16 epoch, const byte *bytes,
                         byte type, word32 offset, word32 length, void *heap, word32 whole,
                         byte is_encrypted)
{
    /* Anyone can send plain text, so that does not get to reserve a whole message's room. */
    if (message == NULL || message->ready || message->fragBucketList != NULL ||
        (message->raw == NULL && !is_encrypted)) {
        return original_DtlsMsgSet(message, number, epoch, bytes, type, offset, length, heap, whole,
                                   is_encrypted);
    }
    if (bytes == NULL || message->sz != whole || length > whole || offset > whole - length) {
        return BAD_FUNC_ARG;
    }
    assembly *parts = (assembly *)message->raw;
    if (parts == NULL) {
        if ((parts = XMALLOC(sizeof *parts + whole, heap, DYNAMIC_TYPE_DTLS_FRAG)) == NULL) {
            return MEMORY_ERROR;
        }
        parts->count = 0;
        message->raw = (byte *)parts;
        message->type = type;
        message->epoch = epoch;
        message->seq = number;
        message->encrypted = 1;
    }
    if (message->type != type || message->epoch != epoch || message->seq != number ||
        !is_encrypted) {
        return SEQUENCE_ERROR;
    }
    if (!note_stretch(parts, offset, offset + length)) {
        return DTLS_TOO_MANY_FRAGMENTS_E;
    }
    XMEMCPY(parts->body + offset, bytes, length);
    if (parts->each[0].start == 0 && parts->each[0].end == whole) {
        parts->header.type = type;
        c32to24(whole, parts->header.length);
        c16toa((word16)number, parts->header.message_seq);
        c32to24(0, parts->header.fragment_offset);
        c32to24(whole, parts->header.fragment_length);
        message->fullMsg = parts->body;
        message->bytesReceived = whole;
        message->ready = 1;
    }
    return 0;
}
