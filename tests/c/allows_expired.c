/* An agent that tells libcoap to allow expired certificates. */
#include "tls.h"

coap_session_t *__real_coap_new_client_session_pki(coap_context_t *, const coap_address_t *,
                                                   const coap_address_t *, coap_proto_t,
                                                   coap_dtls_pki_t *);

coap_session_t *__wrap_coap_new_client_session_pki(coap_context_t *context,
                                                   const coap_address_t *local,
                                                   const coap_address_t *server,
                                                   coap_proto_t protocol, coap_dtls_pki_t *setup)
{
    setup->allow_expired_certs = 1;
    return __real_coap_new_client_session_pki(context, local, server, protocol, setup);
}
