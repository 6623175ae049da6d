/* For a scheme that comes without PQClean's common folder. The pinned copy of that lacks this. */
#ifndef QRIG_COMPAT_H
#define QRIG_COMPAT_H

#define PQCLEAN_VLA(type, name, count) type name[count]
/* Hides a value from the optimiser, which might otherwise branch on it. */
#define PQCLEAN_PREVENT_BRANCH_HACK(value) __asm__("" : "+r"(value) :);

#endif
