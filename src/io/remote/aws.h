/* The settings that AWS's own tools take from the environment and from a profile. */
#ifndef HR_IO_REMOTE_AWS_H
#define HR_IO_REMOTE_AWS_H

#include "base/common.h"
#include "base/status.h"

/* What is not set is NULL. With no key, requests are anonymous. */
typedef struct hr_aws {
    char *key_id, *secret_key, *session_token;
    char *region, *endpoint, *ca_bundle, *addressing_style;
    bool verifies_certificates;

    char *profile, *config_path, *credentials_path;
    bool has_keys_from_profile;
} hr_aws;

/* Free the settings after a failure too. */
hr_status hr_aws_load(hr_aws *aws);
void hr_aws_free(hr_aws *aws);

/* Reads the profile's keys again, for a tool may have renewed them. True if they are new. */
bool hr_aws_renew(hr_aws *aws);

/* Whether this can be part of a host's name. */
bool hr_aws_is_region(const char *text);

/* The value of the first of these variables, which end with NULL, that is not empty; or NULL. */
const char *hr_first_variable(const char *const *names);
#define HR_VARIABLE(...) hr_first_variable((const char *const[]){__VA_ARGS__, NULL})

#endif
