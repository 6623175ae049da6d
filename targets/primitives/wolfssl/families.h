/* The operations of each family that the runtime does not have. */
#ifndef QRIG_FAMILIES_H
#define QRIG_FAMILIES_H

#include "implementation.h"
#include "schemes/operations.h"

extern qr_operation *const qr_ml_kem[], *const qr_slh_dsa[];
extern qr_operation *const qr_p256[], *const qr_ecdsa[], *const qr_x25519[], *const qr_ed25519[];

#endif
