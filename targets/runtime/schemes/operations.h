/* wolfSSL behind the interface of scheme.h. Each operation makes a key object on the heap, loads
 * it from bytes, uses it and frees it: the work that the other implementations' calls include. */
#ifndef QRIG_WOLFSSL_OPERATIONS_H
#define QRIG_WOLFSSL_OPERATIONS_H

#include <wolfssl/options.h>
#include <wolfssl/wolfcrypt/random.h>

#include "heap.h"
#include "scheme.h"

/* A buffer as two arguments. */
#define WHOLE(buffer) (buffer).bytes, (word32)(buffer).length

/* The application defines it. It has no state, since it calls qr_wolfssl_random. */
extern WC_RNG qr_rng;

extern qr_operation *const qr_ml_dsa[], *const qr_falcon[];

/* For an output whose length wolfSSL takes and gives back. Valid until the end of the block. */
#define ROOM(buffer)                                                                               \
    (buffer).bytes, &(word32)                                                                      \
    {                                                                                              \
        (word32)(buffer).length                                                                    \
    }

#endif
