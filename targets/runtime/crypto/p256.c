/* wolfSSL's P-256 for 32-bit processors, on our field arithmetic. The point formulas, the scalar
 * multiplications and every check are wolfSSL's. */
#include <wolfssl/wolfcrypt/libwolfssl_sources.h>

#if defined(WOLFSSL_HAVE_SP_ECC) && SP_WORD_SIZE == 32
#include <wolfssl/wolfcrypt/sp.h>

#include "divert.h"
#include "p256_field.h"

_Static_assert(_Generic((sp_digit)0, sword32: 1, default: 0), "limbs may differ only in sign");
#define OUT(limbs) ((word32 *)(limbs))
#define IN(limbs) ((const word32 *)(limbs))

QR_INLINE void qr_sp_256_mont_mul_9(sp_digit *r, const sp_digit *a, const sp_digit *b,
                                    const sp_digit *p, sp_digit p_inverse)
{
    (void)p;
    (void)p_inverse;
    p256_multiply(OUT(r), IN(a), IN(b));
}

QR_INLINE void qr_sp_256_mont_sqr_9(sp_digit *r, const sp_digit *a, const sp_digit *p,
                                    sp_digit p_inverse)
{
    (void)p;
    (void)p_inverse;
    p256_square(OUT(r), IN(a));
}

QR_INLINE void qr_sp_256_mont_add_9(sp_digit *r, const sp_digit *a, const sp_digit *b,
                                    const sp_digit *p)
{
    (void)p;
    p256_add(OUT(r), IN(a), IN(b));
}

QR_INLINE void qr_sp_256_mont_dbl_9(sp_digit *r, const sp_digit *a, const sp_digit *p)
{
    (void)p;
    p256_add(OUT(r), IN(a), IN(a));
}

/* As in wolfSSL's, r may not be a. */
QR_INLINE void qr_sp_256_mont_tpl_9(sp_digit *r, const sp_digit *a, const sp_digit *p)
{
    (void)p;
    p256_add(OUT(r), IN(a), IN(a));
    p256_add(OUT(r), IN(r), IN(a));
}

QR_INLINE void qr_sp_256_mont_sub_9(sp_digit *r, const sp_digit *a, const sp_digit *b,
                                    const sp_digit *p)
{
    (void)p;
    p256_subtract(OUT(r), IN(a), IN(b));
}

QR_INLINE int qr_sp_256_mod_mul_norm_9(sp_digit *r, const sp_digit *a, const sp_digit *p)
{
    (void)p;
    p256_to_montgomery(OUT(r), IN(a));
    return MP_OKAY;
}

static void qr_sp_256_sub_9(sp_digit *r, const sp_digit *a, const sp_digit *b);

/* Some calls start with an ampersand, so this one is told from its definition by the last argument.
 */
#define sp_256_sub_9(r, a, b) QR_NAME(sp_256_sub_9, b, ~)(r, a, b)
#define sp_256_mont_mul_9(...) QR_DIVERT(sp_256_mont_mul_9, __VA_ARGS__)
#define sp_256_mont_sqr_9(...) QR_DIVERT(sp_256_mont_sqr_9, __VA_ARGS__)
#define sp_256_mont_add_9(...) QR_DIVERT(sp_256_mont_add_9, __VA_ARGS__)
#define sp_256_mont_dbl_9(...) QR_DIVERT(sp_256_mont_dbl_9, __VA_ARGS__)
#define sp_256_mont_tpl_9(...) QR_DIVERT(sp_256_mont_tpl_9, __VA_ARGS__)
#define sp_256_mont_sub_9(...) QR_DIVERT(sp_256_mont_sub_9, __VA_ARGS__)
#define sp_256_mod_mul_norm_9(...) QR_DIVERT(sp_256_mod_mul_norm_9, __VA_ARGS__)
#include <wolfcrypt/src/sp_c32.c>

/* wolfSSL multiplies by p - b without carrying first, and our products take no negative limb. */
static void qr_sp_256_sub_9(sp_digit *r, const sp_digit *a, const sp_digit *b)
{
    original_sp_256_sub_9(r, a, b);
    if (a == p256_mod) {
        sp_256_norm_9(r);
    }
}
#endif
