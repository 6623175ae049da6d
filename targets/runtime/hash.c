/* BLAKE2s-256, from RFC 7693. wolfSSL's costs twice as much on the pool's short messages. */
#include "hash.h"

#include <stdbool.h>
#include <string.h>

#include "crypto/compiler.h"

enum { BLOCK_BYTES = 64, BLOCK_WORDS = 16, CHAIN_WORDS = 8, ROUNDS = 10 };
/* The first word of the parameter block: depth 1, fanout 1, the key's length and the digest's. */
enum { UNKEYED = 0x01010000 | QR_HASH_BYTES, KEYED = UNKEYED | QR_HASH_BYTES << 8 };

static const uint32_t initial[CHAIN_WORDS] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                              0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

/* The order of the message's words in each round, as offsets in bytes to save a shift. */
static const uint8_t schedule[ROUNDS][BLOCK_WORDS] = {
    {0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60},
    {56, 40, 16, 32, 36, 60, 52, 24, 4, 48, 0, 8, 44, 28, 20, 12},
    {44, 32, 48, 0, 20, 8, 60, 52, 40, 56, 12, 24, 28, 4, 36, 16},
    {28, 36, 12, 4, 52, 48, 44, 56, 8, 24, 20, 40, 16, 0, 60, 32},
    {36, 0, 20, 28, 8, 16, 40, 60, 56, 4, 44, 48, 24, 32, 12, 52},
    {8, 48, 24, 40, 0, 44, 32, 12, 16, 52, 28, 20, 60, 56, 4, 36},
    {48, 20, 4, 60, 56, 52, 16, 40, 0, 28, 24, 12, 36, 8, 32, 44},
    {52, 44, 28, 56, 48, 4, 12, 36, 20, 0, 60, 16, 32, 24, 8, 40},
    {24, 60, 56, 36, 44, 12, 0, 32, 48, 8, 52, 28, 4, 16, 40, 20},
    {40, 8, 32, 16, 28, 24, 4, 20, 60, 44, 36, 56, 12, 48, 52, 0},
};

typedef union {
    uint8_t bytes[BLOCK_BYTES];
    uint32_t words[BLOCK_WORDS];
} block;

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Blocks and digests are read as little-endian words"
#endif

/* For so few words, a call to memset or memcpy costs several times the work. */
QR_INLINE void wipe_words(uint32_t *words, int count)
{
    QR_UNROLLED
    for (int i = 0; i < count; i++) {
        words[i] = 0;
    }
    __asm__ volatile("" : : "r"(words) : "memory");
}

QR_INLINE void copy_chain(uint32_t to[CHAIN_WORDS], const uint32_t from[CHAIN_WORDS])
{
    QR_UNROLLED
    for (int i = 0; i < CHAIN_WORDS; i++) {
        to[i] = from[i];
    }
}

/* The compiler may leave working words in frames below ours. Sanitizers pad those frames. */
#ifdef __SANITIZE_ADDRESS__
enum { DIRTY_STACK_BYTES = 4096 };
#else
enum { DIRTY_STACK_BYTES = 384 };
#endif

__attribute__((noinline, no_sanitize_address)) static void wipe_stack_below(void)
{
    uint32_t frames[DIRTY_STACK_BYTES / sizeof(uint32_t)];

    for (size_t i = 0; i < sizeof frames / sizeof *frames; i += 2 * BLOCK_WORDS) {
        wipe_words(frames + i, 2 * BLOCK_WORDS);
    }
}

QR_INLINE uint32_t rotate_right(uint32_t word, unsigned bits)
{
    return word >> bits | word << (32 - bits);
}

QR_INLINE void mix(uint32_t *v, int a, int b, int c, int d, const block *message,
                   const uint8_t offsets[2])
{
    v[a] += v[b] + *(const uint32_t *)(message->bytes + offsets[0]);
    v[d] = rotate_right(v[d] ^ v[a], 16);
    v[c] += v[d];
    v[b] = rotate_right(v[b] ^ v[c], 12);
    v[a] += v[b] + *(const uint32_t *)(message->bytes + offsets[1]);
    v[d] = rotate_right(v[d] ^ v[a], 8);
    v[c] += v[d];
    v[b] = rotate_right(v[b] ^ v[c], 7);
}

__attribute__((noinline)) static void compress(uint32_t chain[CHAIN_WORDS], const block *message,
                                               uint64_t bytes_so_far, bool is_last)
{
    uint32_t v[2 * CHAIN_WORDS];

    QR_UNROLLED
    for (int i = 0; i < CHAIN_WORDS; i++) {
        v[i] = chain[i];
        v[CHAIN_WORDS + i] = initial[i];
    }
    v[12] ^= (uint32_t)bytes_so_far;
    v[13] ^= (uint32_t)(bytes_so_far >> 32);
    v[14] ^= -(uint32_t)is_last;
    for (int round = 0; round < ROUNDS; round++) {
        const uint8_t *offsets = schedule[round];
        mix(v, 0, 4, 8, 12, message, offsets);
        mix(v, 1, 5, 9, 13, message, offsets + 2);
        mix(v, 2, 6, 10, 14, message, offsets + 4);
        mix(v, 3, 7, 11, 15, message, offsets + 6);
        mix(v, 0, 5, 10, 15, message, offsets + 8);
        mix(v, 1, 6, 11, 12, message, offsets + 10);
        mix(v, 2, 7, 8, 13, message, offsets + 12);
        mix(v, 3, 4, 9, 14, message, offsets + 14);
    }
    QR_UNROLLED
    for (int i = 0; i < CHAIN_WORDS; i++) {
        chain[i] ^= v[i] ^ v[CHAIN_WORDS + i];
    }
}

static void start(qr_hash_key *state, uint32_t parameters)
{
    copy_chain(state->chain, initial);
    state->chain[0] ^= parameters;
}

static void start_keyed(qr_hash_key *state, const uint8_t key[QR_HASH_BYTES])
{
    block padded;

    wipe_words(padded.words + CHAIN_WORDS, BLOCK_WORDS - CHAIN_WORDS);
    memcpy(padded.bytes, key, QR_HASH_BYTES);
    start(state, KEYED);
    /* A label always follows, so this block is never the last. */
    compress(state->chain, &padded, BLOCK_BYTES, false);
    wipe_words(padded.words, CHAIN_WORDS);
}

/* Wipes the state. */
static void finish(qr_hash_key *state, uint64_t bytes_so_far, uint8_t label, const uint8_t *data,
                   size_t length, uint8_t out[QR_HASH_BYTES])
{
    block message;
    size_t filled = 1;

    wipe_words(message.words, BLOCK_WORDS);
    message.bytes[0] = label;
    while (length > BLOCK_BYTES - filled) {
        size_t step = BLOCK_BYTES - filled;
        memcpy(message.bytes + filled, data, step);
        data += step;
        length -= step;
        bytes_so_far += BLOCK_BYTES;
        compress(state->chain, &message, bytes_so_far, false);
        wipe_words(message.words, BLOCK_WORDS);
        filled = 0;
    }
    if (length > 0) {
        memcpy(message.bytes + filled, data, length);
    }
    compress(state->chain, &message, bytes_so_far + filled + length, true);
    memcpy(out, state->chain, QR_HASH_BYTES);
    wipe_words(message.words, BLOCK_WORDS);
    wipe_words(state->chain, CHAIN_WORDS);
}

void qr_hash(const uint8_t *key, uint8_t label, const uint8_t *data, size_t length,
             uint8_t out[QR_HASH_BYTES])
{
    qr_hash_key state;

    if (key == NULL) {
        start(&state, UNKEYED);
    } else {
        start_keyed(&state, key);
    }
    finish(&state, key == NULL ? 0 : BLOCK_BYTES, label, data, length, out);
    wipe_stack_below();
}

void qr_hash_prepare(qr_hash_key *prepared, const uint8_t key[QR_HASH_BYTES])
{
    start_keyed(prepared, key);
    wipe_stack_below();
}

void qr_hash_prepared(const qr_hash_key *prepared, uint8_t label, const uint8_t *data,
                      size_t length, uint8_t out[QR_HASH_BYTES])
{
    qr_hash_key state;

    copy_chain(state.chain, prepared->chain);
    finish(&state, BLOCK_BYTES, label, data, length, out);
    wipe_stack_below();
}
