/* What an implementation gives the trials. */
#ifndef QRIG_IMPLEMENTATION_H
#define QRIG_IMPLEMENTATION_H

#include "schemes/scheme.h"

/* Each image has one implementation, which defines this. NULL if it lacks the algorithm. */
const qr_scheme *qr_scheme_find(const char *name);
/* For implementations with a table, which ends with a NULL name. */
const qr_scheme *qr_scheme_in(const qr_scheme *table, const char *name);

#endif
