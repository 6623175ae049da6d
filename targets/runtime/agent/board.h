/* The board that the agent runs on, if it has more than port.h. */
#ifndef QRIG_BOARD_H
#define QRIG_BOARD_H

#include "application.h"
#include "qrig/agent.h"

extern const qr_board *qr_this_board;

bool qr_board_has_network(void);

qr_handler qr_board_join;
qr_handler qr_board_link;
qr_handler qr_board_reboot;

#endif
