/* mlkem-native's settings. They name no native backend, so all of it is portable C. */
#ifndef QRIG_MLKEM_NATIVE_CONFIG_H
#define QRIG_MLKEM_NATIVE_CONFIG_H

#include "glue.h"

#define MLK_CONFIG_NAMESPACE_PREFIX mlkem
#define MLK_CONFIG_MULTILEVEL_BUILD
#define MLK_CONFIG_INTERNAL_API_QUALIFIER static

#define MLK_CONFIG_CUSTOM_RANDOMBYTES
#define mlk_randombytes qr_peer_random

#define MLK_CONFIG_CUSTOM_ALLOC_FREE
#define MLK_CUSTOM_ALLOC(name, type, count) type *name = qr_peer_alloc(sizeof(type) * (count))
#define MLK_CUSTOM_FREE(name, type, count) qr_peer_free(name)

/* This Keccak has no four-way form, so batches would only add unused output and stack. */
#define MLK_CONFIG_SERIAL_FIPS202_ONLY
#define MLK_CONFIG_FIPS202_CUSTOM_HEADER "glue.h"
#define mlk_sha3_256 qr_peer_sha3_256
#define mlk_sha3_512 qr_peer_sha3_512
#define mlk_shake256 qr_peer_shake256
#define mlk_shake128ctx wc_Shake
#define mlk_shake128_init qr_peer_shake128_init
#define mlk_shake128_absorb_once qr_peer_shake128_absorb_once
#define mlk_shake128_squeezeblocks qr_peer_shake128_blocks
#define mlk_shake128_release qr_peer_shake_release

#endif
