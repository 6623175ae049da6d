#include "connection_ids.h"

#include <linux/filter.h>
#include <wolfssl/options.h>
#include <wolfssl/ssl.h>

#include "worker.h"

_Static_assert(QR_MOST_WORKERS <= 256, "a worker's number is one byte");

/* RFC 9147, section 4: a protected record that has a connection id, which comes next. */
enum { HEADER_MASK = 0xf0, HEADER_WITH_ID = 0x30 };

int __real_wolfSSL_dtls_cid_set(WOLFSSL *ssl, unsigned char *id, unsigned size);
int __wrap_wolfSSL_dtls_cid_set(WOLFSSL *ssl, unsigned char *id, unsigned size);

/* The linker sends libcoap's call here. libcoap takes its own copy of the id afterwards. */
int __wrap_wolfSSL_dtls_cid_set(WOLFSSL *ssl, unsigned char *id, unsigned size)
{
    id[0] = (unsigned char)qr_worker_of(wolfSSL_get_app_data(ssl))->number;
    return __real_wolfSSL_dtls_cid_set(ssl, id, size);
}

bool qr_connection_ids_steer(int descriptor)
{
    /* The result is a place among the port's sockets. With any other the kernel goes by address. */
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_B | BPF_ABS, 0),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, HEADER_MASK),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, HEADER_WITH_ID, 0, 2),
        BPF_STMT(BPF_LD | BPF_B | BPF_ABS, 1),
        BPF_STMT(BPF_RET | BPF_A, 0),
        BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
    };
    struct sock_fprog program = {sizeof steps / sizeof *steps, steps};

    return setsockopt(descriptor, SOL_SOCKET, SO_ATTACH_REUSEPORT_CBPF, &program, sizeof program) ==
           0;
}
