/* An agent whose TLS library offers P-256, whatever it is asked for. */
#include <wolfssl/options.h>

int __real_wolfSSL_set_groups(WOLFSSL *ssl, int *groups, int count);

int __wrap_wolfSSL_set_groups(WOLFSSL *ssl, int *groups, int count)
{
    (void)groups;
    return __real_wolfSSL_set_groups(ssl, &(int){WOLFSSL_ECC_SECP256R1}, count);
}
