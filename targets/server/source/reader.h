/* The thread that fills a source's buffer. */
#ifndef QRIG_READER_H
#define QRIG_READER_H

#include "state.h"

/* Needs the mutex. */
bool qr_reader_start(qr_source *source);

#endif
