/* Takes the place of libcoap's block-wise transfers, and of its printing of messages. The client
 * turns neither on, but libcoap refers to both, and they would take 14 KB of flash. */
#include "coap_config.h"

#include <coap3/coap_libcoap_build.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

void coap_show_pdu(coap_log_t level, const coap_pdu_t *pdu)
{
}

int coap_get_block_b(const coap_session_t *session, const coap_pdu_t *pdu, coap_option_num_t number,
                     coap_block_b_t *block)
{
    *block = (coap_block_b_t){0};
    return 0;
}

coap_lg_crcv_t *coap_block_new_lg_crcv(coap_session_t *session, coap_pdu_t *pdu,
                                       coap_lg_xmit_t *transfer)
{
    return NULL;
}

/* With no transfer ever begun, there is none for the rest to act on. */
void coap_block_delete_lg_crcv(coap_session_t *session, coap_lg_crcv_t *transfer)
{
}

void coap_block_delete_lg_xmit(coap_session_t *session, coap_lg_xmit_t *transfer)
{
}

void coap_check_update_token(coap_session_t *session, coap_pdu_t *pdu)
{
}

int coap_block_check_lg_crcv_timeouts(coap_session_t *session, coap_tick_t now, coap_tick_t *left)
{
    return 0;
}

int coap_block_check_lg_xmit_timeouts(coap_session_t *session, coap_tick_t now, coap_tick_t *left)
{
    return 0;
}

int coap_handle_response_send_block(coap_session_t *session, coap_pdu_t *sent, coap_pdu_t *reply)
{
    return 0;
}

int coap_handle_response_get_block(coap_context_t *context, coap_session_t *session,
                                   coap_pdu_t *sent, coap_pdu_t *reply, coap_recurse_t recursive)
{
    return 0;
}

int coap_cancel_observe_lkd(coap_session_t *session, coap_binary_t *token, coap_pdu_type_t type)
{
    return 0;
}
