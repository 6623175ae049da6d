/* The commands of boards that have a network. */
#include "board.h"

#include <stdio.h>
#include <string.h>

#include "seal.h"
#include "wipe.h"

const qr_board *qr_this_board;

bool qr_board_has_network(void)
{
    return qr_this_board != NULL && qr_this_board->join != NULL;
}

#ifdef QR_SEALS
/* The password is padded with zeros, which hides its length. */
static bool read_password(const qr_command *command, qr_network *network)
{
    uint8_t sealed[QR_PASSWORD_MAX + QR_SEAL_OVERHEAD];
    size_t length;
    bool opened = qr_command_bytes(command, "sealed", sealed, sizeof sealed, &length) &&
                  qr_seal_open(QR_SEAL_WIFI_PASSWORD, sealed, &length);

    if (opened) {
        network->password_length = strnlen((const char *)sealed, length);
        memcpy(network->password, sealed, network->password_length);
    }
    qr_wipe(sealed, sizeof sealed);
    return opened;
}
#endif

/* A wired link has neither a name nor a password. */
static bool read_credentials(const qr_command *command, qr_network *network)
{
#ifdef QR_SEALS
    if (qr_command_bytes(command, "ssid", network->ssid, sizeof network->ssid,
                         &network->ssid_length)) {
        return read_password(command, network);
    }
#else
    (void)network;
#endif
    return qr_command_text(command, "ssid") == NULL;
}

qr_status qr_board_join(const qr_command *command, qr_reply *reply)
{
    qr_network network = {0};
    uint64_t power_save, timeout_ms;
    qr_status status = QR_BAD_ARGUMENT;
    int detail = 0;

    if (qr_board_has_network() && read_credentials(command, &network) &&
        qr_command_number(command, "power_save", 1, &power_save) &&
        qr_command_number(command, "timeout_ms", INT32_MAX, &timeout_ms)) {
        network.power_save = power_save != 0;
        network.timeout_ms = (uint32_t)timeout_ms;
        status = qr_this_board->join(&network, &detail);
    }
    qr_wipe(&network, sizeof network);
    qr_reply_number(reply, "detail", detail);
    return status;
}

qr_status qr_board_link(const qr_command *command, qr_reply *reply)
{
    qr_link link = {0};
    char address[sizeof "255.255.255.255"];
    (void)command;

    if (!qr_board_has_network()) {
        return QR_BAD_ARGUMENT;
    }
    qr_this_board->read_link(&link);
    qr_reply_number(reply, "joins", link.joins);
    if (!link.up) {
        return QR_NO_WIFI;
    }
    snprintf(address, sizeof address, "%u.%u.%u.%u", link.address[0], link.address[1],
             link.address[2], link.address[3]);
    qr_reply_text(reply, "address", address);
    if (link.has_radio) {
        qr_reply_number(reply, "rssi_dbm", link.rssi_dbm);
        qr_reply_number(reply, "channel", link.channel);
        qr_reply_number(reply, "power_save", link.power_save);
    }
    return QR_OK;
}

/* The greeting of the next boot is the answer. */
qr_status qr_board_reboot(const qr_command *command, qr_reply *reply)
{
    (void)command;
    (void)reply;
    if (qr_this_board != NULL) {
        qr_this_board->reboot();
    }
    return QR_BAD_ARGUMENT;
}
