#include "glue.h"

#include <stdlib.h>
#include <string.h>

#include "heap.h"
#include "random.h"

/* Both libraries declare their types with this alignment, and a compiler may rely on it. */
enum { ALIGNMENT = 32 };

/* Their interface to FIPS 202 cannot report an error, and wolfSSL's only refuses bad arguments. */
static void require(int result)
{
    if (result != 0) {
        abort();
    }
}

static void wipe(void *bytes, size_t length)
{
    memset(bytes, 0, length);
    __asm__ volatile("" : : "r"(bytes) : "memory");
}

/* wolfSSL clears a state as it finishes the hash, so these three wipe nothing. */
void qr_peer_sha3_256(uint8_t *out, const uint8_t *in, size_t length)
{
    wc_Sha3 state;

    require(wc_InitSha3_256(&state, NULL, INVALID_DEVID));
    require(wc_Sha3_256_Update(&state, in, (word32)length));
    require(wc_Sha3_256_Final(&state, out));
}

void qr_peer_sha3_512(uint8_t *out, const uint8_t *in, size_t length)
{
    wc_Sha3 state;

    require(wc_InitSha3_512(&state, NULL, INVALID_DEVID));
    require(wc_Sha3_512_Update(&state, in, (word32)length));
    require(wc_Sha3_512_Final(&state, out));
}

void qr_peer_shake256(uint8_t *out, size_t out_length, const uint8_t *in, size_t length)
{
    wc_Shake state;

    qr_peer_shake256_init(&state);
    qr_peer_shake256_absorb(&state, in, length);
    require(wc_Shake256_Final(&state, out, (word32)out_length));
}

void qr_peer_shake128_init(wc_Shake *state)
{
    require(wc_InitShake128(state, NULL, INVALID_DEVID));
}

void qr_peer_shake128_absorb(wc_Shake *state, const uint8_t *in, size_t length)
{
    require(wc_Shake128_Update(state, in, (word32)length));
}

/* What wolfSSL calls absorbing also pads the input. */
void qr_peer_shake128_absorb_once(wc_Shake *state, const uint8_t *in, size_t length)
{
    require(wc_Shake128_Absorb(state, in, (word32)length));
}

void qr_peer_shake128_finalize(wc_Shake *state)
{
    qr_peer_shake128_absorb_once(state, (const uint8_t *)"", 0);
}

void qr_peer_shake128_blocks(uint8_t *out, size_t blocks, wc_Shake *state)
{
    require(wc_Shake128_SqueezeBlocks(state, out, (word32)blocks));
}

void qr_peer_shake256_init(wc_Shake *state)
{
    require(wc_InitShake256(state, NULL, INVALID_DEVID));
}

void qr_peer_shake256_absorb(wc_Shake *state, const uint8_t *in, size_t length)
{
    require(wc_Shake256_Update(state, in, (word32)length));
}

void qr_peer_shake256_finalize(wc_Shake *state)
{
    require(wc_Shake256_Absorb(state, (const uint8_t *)"", 0));
}

void qr_peer_shake256_squeeze(uint8_t *out, size_t length, wc_Shake *state)
{
    size_t rest = length % SHAKE256_RATE;

    require(wc_Shake256_SqueezeBlocks(state, out, (word32)(length / SHAKE256_RATE)));
    if (rest != 0) {
        uint8_t block[SHAKE256_RATE];
        require(wc_Shake256_SqueezeBlocks(state, block, 1));
        memcpy(out + length - rest, block, rest);
        wipe(block, sizeof block);
    }
}

/* FIPS 203, section 3.3, and FIPS 204, section 3.6.3, have intermediate values destroyed. */
void qr_peer_shake_release(wc_Shake *state)
{
    wipe(state, sizeof *state);
}

/* The byte before an aligned block holds its distance from the heap's own. */
void *qr_peer_alloc(size_t size)
{
    uint8_t *start = qr_heap_alloc(size + ALIGNMENT);

    if (start == NULL) {
        return NULL;
    }
    uint8_t *block = start + ALIGNMENT - (uintptr_t)start % ALIGNMENT;
    block[-1] = (uint8_t)(block - start);
    return block;
}

void qr_peer_free(void *block)
{
    uint8_t *bytes = block;

    if (bytes != NULL) {
        qr_heap_free(bytes - bytes[-1]);
    }
}

int qr_peer_random(uint8_t *out, size_t length)
{
    qr_random(out, length);
    return 0;
}
