#ifndef QRIG_HOST_H
#define QRIG_HOST_H

#include <stddef.h>

/* Allocation fails beyond this many live bytes, headers included. */
extern size_t qr_host_heap_limit;

#endif
