/* A codec library whose allocation has failed calls the file damaged, or goes on without a part of
 * it. Only errno tells, whichever library it is. */
#ifndef HR_CODECS_SHORTAGE_H
#define HR_CODECS_SHORTAGE_H

#include "base/status.h"

/* Gives the status of a run of `work` in which no allocation failed, or else HR_NO_MEMORY. */
hr_status hr_without_shortage(hr_status (*work)(void *context), void *context);

#endif
