/* One profile of AWS's config and credentials files. */
#ifndef HR_IO_REMOTE_PROFILE_H
#define HR_IO_REMOTE_PROFILE_H

#include "base/vector.h"

typedef struct hr_profile {
    bool exists;
    hr_vector settings;
    char *config_text, *credentials_text; /* which the settings point into */
} hr_profile;

/* A file that is absent or empty is no failure. Free the profile after a failure too. */
hr_status hr_profile_read(const char *config_path, const char *credentials_path, const char *name,
                          hr_profile *profile);
void hr_profile_free(hr_profile *profile);

/* NULL if it is not set. "s3.x" is x indented below `s3 =`, in the profile or in the services
 * section that it names. The credentials file wins. */
const char *hr_profile_get(const hr_profile *profile, const char *key);

#endif
