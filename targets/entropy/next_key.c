#include "next_key.h"

#include <string.h>
#include <wolfssl/options.h>
#include <wolfssl/wolfcrypt/wc_mlkem.h>

#include "heap.h"
#include "qrig/entropy.h"

#if defined(WOLFSSL_HAVE_MLKEM) && defined(QR_PROFILE_FAST)
static qr_next_key *offered;

void qr_next_key_offer(qr_next_key *next)
{
    offered = next;
}

void qr_next_key_forget(qr_next_key *next)
{
    if (next->internal.key != NULL) {
        wc_MlKemKey_Free(next->internal.key);
        qr_heap_wipe_and_free(next->internal.key);
    }
    next->internal.key = NULL;
}

qr_status qr_next_key_make(qr_next_key *next, const char *kex)
{
    const char *size = kex == NULL ? NULL : strstr(kex, "ml-kem-");
    WC_RNG random;

    qr_next_key_forget(next);
    if (size == NULL) {
        return QR_BAD_ARGUMENT;
    }
    if (!qr_entropy_is_ready()) {
        return QR_NO_ENTROPY;
    }
    size += strlen("ml-kem-");
    int type = strcmp(size, "512") == 0    ? WC_ML_KEM_512
               : strcmp(size, "768") == 0  ? WC_ML_KEM_768
               : strcmp(size, "1024") == 0 ? WC_ML_KEM_1024
                                           : -1;
    MlKemKey *key = qr_heap_alloc(sizeof *key);
    if (key == NULL) {
        return QR_OUT_OF_MEMORY;
    }
    if (wc_MlKemKey_Init(key, type, NULL, INVALID_DEVID) != 0) {
        qr_heap_free(key);
        return QR_BAD_ARGUMENT;
    }
    next->internal.key = key;
    int error = wc_InitRng(&random);
    if (error == 0) {
        error = wc_MlKemKey_MakeKey(key, &random);
        wc_FreeRng(&random);
    }
    if (error != 0) {
        qr_next_key_forget(next);
    }
    return error == 0 ? QR_OK : error == MEMORY_E ? QR_OUT_OF_MEMORY : QR_NO_ENTROPY;
}

int qr_next_key_take(MlKemKey *key, WC_RNG *random);

/* wolfSSL's TLS is compiled to call this in place of wc_MlKemKey_MakeKey. The key is moved, so no
 * second handshake can have it. */
int qr_next_key_take(MlKemKey *key, WC_RNG *random)
{
    MlKemKey *ready = offered == NULL ? NULL : offered->internal.key;

    if (ready == NULL || ready->type != key->type) {
        return wc_MlKemKey_MakeKey(key, random);
    }
    wc_MlKemKey_Free(key);
    *key = *ready;
    qr_heap_wipe_and_free(ready);
    offered->internal.key = NULL;
    return 0;
}
#else
void qr_next_key_offer(qr_next_key *next)
{
    (void)next;
}

void qr_next_key_forget(qr_next_key *next)
{
    (void)next;
}

qr_status qr_next_key_make(qr_next_key *next, const char *kex)
{
    (void)next;
    (void)kex;
    return QR_BAD_ARGUMENT;
}
#endif
