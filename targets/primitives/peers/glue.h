/* What mlkem-native and mldsa-native leave to their user: FIPS 202, memory and random bytes. */
#ifndef QRIG_PEERS_GLUE_H
#define QRIG_PEERS_GLUE_H

#include <stddef.h>
#include <stdint.h>
#include <wolfssl/options.h>
#include <wolfssl/wolfcrypt/sha3.h>

/* FIPS 202, section 6.2, in bytes and under the names that both libraries expect. */
#define SHAKE128_RATE 168
#define SHAKE256_RATE 136

void qr_peer_sha3_256(uint8_t *out, const uint8_t *in, size_t length);
void qr_peer_sha3_512(uint8_t *out, const uint8_t *in, size_t length);
void qr_peer_shake256(uint8_t *out, size_t out_length, const uint8_t *in, size_t length);

void qr_peer_shake128_init(wc_Shake *state);
void qr_peer_shake128_absorb(wc_Shake *state, const uint8_t *in, size_t length);
void qr_peer_shake128_finalize(wc_Shake *state);
void qr_peer_shake128_absorb_once(wc_Shake *state, const uint8_t *in, size_t length);
void qr_peer_shake128_blocks(uint8_t *out, size_t blocks, wc_Shake *state);

void qr_peer_shake256_init(wc_Shake *state);
void qr_peer_shake256_absorb(wc_Shake *state, const uint8_t *in, size_t length);
void qr_peer_shake256_finalize(wc_Shake *state);
/* The rest of a partial block is lost, so only a state's last call may ask for one. */
void qr_peer_shake256_squeeze(uint8_t *out, size_t length, wc_Shake *state);

void qr_peer_shake_release(wc_Shake *state);

/* Their large buffers come from the heap, where a lack of room is an error that they return. On the
 * stack, as is their default, those of ML-DSA would run far past the end of a Zephyr thread's. */
void *qr_peer_alloc(size_t size);
void qr_peer_free(void *block);

int qr_peer_random(uint8_t *out, size_t length);

#endif
