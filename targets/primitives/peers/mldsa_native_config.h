/* mldsa-native's settings. They name no native backend, so all of it is portable C. */
#ifndef QRIG_MLDSA_NATIVE_CONFIG_H
#define QRIG_MLDSA_NATIVE_CONFIG_H

#include "glue.h"

#define MLD_CONFIG_NAMESPACE_PREFIX mldsa
#define MLD_CONFIG_MULTILEVEL_BUILD
#define MLD_CONFIG_INTERNAL_API_QUALIFIER static

#define MLD_CONFIG_CUSTOM_RANDOMBYTES
#define mld_randombytes qr_peer_random

#define MLD_CONFIG_CUSTOM_ALLOC_FREE
#define MLD_CUSTOM_ALLOC(name, type, count) type *name = qr_peer_alloc(sizeof(type) * (count))
#define MLD_CUSTOM_FREE(name, type, count) qr_peer_free(name)

/* This Keccak has no four-way form, so batches would only add unused output and stack. */
#define MLD_CONFIG_SERIAL_FIPS202_ONLY
#define MLD_CONFIG_FIPS202_CUSTOM_HEADER "glue.h"
#define mld_shake128ctx wc_Shake
#define mld_shake128_init qr_peer_shake128_init
#define mld_shake128_absorb qr_peer_shake128_absorb
#define mld_shake128_finalize qr_peer_shake128_finalize
/* It asks SHAKE128 for whole blocks only. */
#define mld_shake128_squeeze(out, length, state)                                                   \
    qr_peer_shake128_blocks(out, (length) / SHAKE128_RATE, state)
#define mld_shake128_release qr_peer_shake_release
#define mld_shake256 qr_peer_shake256
#define mld_shake256ctx wc_Shake
#define mld_shake256_init qr_peer_shake256_init
#define mld_shake256_absorb qr_peer_shake256_absorb
#define mld_shake256_finalize qr_peer_shake256_finalize
#define mld_shake256_squeeze qr_peer_shake256_squeeze
#define mld_shake256_release qr_peer_shake_release

#endif
