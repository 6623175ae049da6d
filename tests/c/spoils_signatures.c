/* Shows the client every ML-DSA signature with one bit changed, as from a server without the key.
 */
#include <wolfssl/options.h>
#include <wolfssl/wolfcrypt/wc_mldsa.h>

__typeof__(wc_MlDsaKey_VerifyCtx) __real_wc_MlDsaKey_VerifyCtx, __wrap_wc_MlDsaKey_VerifyCtx;

int __wrap_wc_MlDsaKey_VerifyCtx(wc_MlDsaKey *key, const byte *signature, word32 length,
                                 const byte *context, byte context_length, const byte *message,
                                 word32 message_length, int *is_valid)
{
    *(byte *)signature ^= 1;
    return __real_wc_MlDsaKey_VerifyCtx(key, signature, length, context, context_length, message,
                                        message_length, is_valid);
}
