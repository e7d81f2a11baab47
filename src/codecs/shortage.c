#include "codecs/shortage.h"

#include <errno.h>

/* malloc() also sets errno where it succeeds by another way, which one more run gets past. */
#define ATTEMPTS 2

hr_status hr_without_shortage(hr_status (*work)(void *context), void *context) {
    for (int i = 0; i < ATTEMPTS; i++) {
        errno = 0;
        hr_status status = work(context);
        if (errno != ENOMEM || status == HR_NO_MEMORY) {
            return status;
        }
    }
    return hr_fail_no_memory();
}
