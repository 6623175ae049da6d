#include "tls.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "algorithms.h"

typedef int (*pem_loader)(WOLFSSL_CTX *context, const unsigned char *pem, long length, int format);

static int outcome(qr_load_link *link, ssize_t result)
{
    if (result >= 0) {
        return (int)result;
    }
    link->error = errno;
    return WOLFSSL_CBIO_ERR_GENERAL;
}

static int receive(WOLFSSL *ssl, char *buffer, int size, void *context)
{
    qr_load_link *link = context;
    ssize_t length = recv(link->socket, buffer, (size_t)size, MSG_DONTWAIT);
    (void)ssl;

    return length < 0 && errno == EAGAIN ? WOLFSSL_CBIO_ERR_WANT_READ : outcome(link, length);
}

static int transmit(WOLFSSL *ssl, char *buffer, int size, void *context)
{
    qr_load_link *link = context;
    (void)ssl;

    return outcome(link, send(link->socket, buffer, (size_t)size, MSG_DONTWAIT));
}

static bool load(WOLFSSL_CTX *context, const char *path, pem_loader loader)
{
    static unsigned char pem[1 << 18];

    if (path == NULL) {
        return true;
    }
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        fprintf(stderr, "cannot read %s: %s\n", path, strerror(errno));
        return false;
    }
    long length = (long)fread(pem, 1, sizeof pem, file);
    fclose(file);
    int result = loader(context, pem, length, WOLFSSL_FILETYPE_PEM);
    if (result != WOLFSSL_SUCCESS) {
        fprintf(stderr, "cannot use %s: %s\n", path,
                wolfSSL_ERR_reason_error_string((unsigned long)result));
    }
    return result == WOLFSSL_SUCCESS;
}

WOLFSSL_CTX *qr_load_tls_context(const qr_load_options *options)
{
    WOLFSSL_CTX *context = wolfSSL_CTX_new(wolfDTLSv1_3_client_method());

    if (context == NULL ||
        wolfSSL_CTX_set_cipher_list(context, options->cipher) != WOLFSSL_SUCCESS) {
        fputs("cannot set up wolfSSL\n", stderr);
    } else if (load(context, options->ca, wolfSSL_CTX_load_verify_buffer) &&
               load(context, options->certificate,
                    wolfSSL_CTX_use_certificate_chain_buffer_format) &&
               load(context, options->key, wolfSSL_CTX_use_PrivateKey_buffer)) {
        wolfSSL_CTX_set_verify(context, options->ca ? WOLFSSL_VERIFY_PEER : WOLFSSL_VERIFY_NONE,
                               NULL);
        wolfSSL_CTX_SetIORecv(context, receive);
        wolfSSL_CTX_SetIOSend(context, transmit);
        return context;
    }
    wolfSSL_CTX_free(context);
    return NULL;
}

WOLFSSL *qr_load_tls_new(WOLFSSL_CTX *context, const qr_load_options *options, qr_load_link *link)
{
    WOLFSSL *ssl = wolfSSL_new(context);
    int group = qr_kex_group(options->group);

    /* Like the firmware, it sends no key share until the server has asked for a cookie. */
    if (ssl == NULL || wolfSSL_set_groups(ssl, &group, 1) != WOLFSSL_SUCCESS ||
        wolfSSL_NoKeyShares(ssl) != WOLFSSL_SUCCESS ||
        wolfSSL_UseSNI(ssl, WOLFSSL_SNI_HOST_NAME, options->name,
                       (unsigned short)strlen(options->name)) != WOLFSSL_SUCCESS ||
        (options->ca && wolfSSL_check_domain_name(ssl, options->name) != WOLFSSL_SUCCESS)) {
        wolfSSL_free(ssl);
        return NULL;
    }
    wolfSSL_dtls_set_using_nonblock(ssl, 1);
    wolfSSL_SetIOReadCtx(ssl, link);
    wolfSSL_SetIOWriteCtx(ssl, link);
    return ssl;
}
