/* Compiles wolfSSL's internal.c. In an image with X25519 and no P-256, its TLS 1.2 ECDHE-PSK code
 * still falls back on ECC. We never offer that suite, so the fallback becomes an error. */
#include <wolfssl/wolfcrypt/libwolfssl_sources.h>

/* chain.c takes its name, and calls it. */
#define ProcessPeerCerts ProcessPeerCertsInWolfssl

#ifndef HAVE_ECC
#include <wolfssl/internal.h>

#define EccSharedSecret(...) NOT_COMPILED_IN
#define peerEccKey peerX25519Key
#endif

#ifdef QR_TUNED
#include <wolfssl/internal.h>

#include "crypto/divert.h"

static int qr_DtlsMsgSet(DtlsMsg *message, word32 number, word16 epoch, const byte *bytes,
                         byte type, word32 offset, word32 length, void *heap, word32 whole,
                         byte is_encrypted);
#define DtlsMsgSet(...) QR_DIVERT(DtlsMsgSet, __VA_ARGS__)

/* To trust an intermediate, wolfSSL copies it only for AddCA to read and free. This lends it the
 * certificate in its place in the message. Each such call has that in a variable named `cert`. */
static int lend_certificate(DerBuffer **lent, const buffer *certificate, void *heap)
{
    if ((*lent = XMALLOC(sizeof **lent, heap, DYNAMIC_TYPE_CA)) == NULL) {
        return MEMORY_ERROR;
    }
    **lent = (DerBuffer){.buffer = certificate->buffer,
                         .length = certificate->length,
                         .heap = heap,
                         .type = CA_TYPE,
                         .dynType = DYNAMIC_TYPE_CA};
    return 0;
}
#define AllocDer(out, length, type, heap) ALLOCATE_##type(out, length, heap)
#define ALLOCATE_CA_TYPE(out, length, heap) lend_certificate(out, cert, heap)
#endif

#include <src/internal.c>

#ifdef QR_TUNED
#include "reassembly.h"
#endif
