#include "io/remote/aws.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "io/remote/profile.h"
#include "io/remote/url.h"

#define MAX_REGION_LENGTH 63
/* AWS sets no limit on a token, but S3 takes 8 KB of headers, and the others need their room. */
#define MAX_TOKEN_LENGTH 7000

const char *hr_first_variable(const char *const *names) {
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value && *value) {
            return value;
        }
    }
    return NULL;
}

bool hr_aws_is_region(const char *text) {
    size_t length =
        strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    return length > 0 && length <= MAX_REGION_LENGTH && !text[length];
}

static bool is_on(const char *value) {
    return value && strcmp(value, "0") != 0 && strcasecmp(value, "false") != 0 &&
           strcasecmp(value, "no") != 0;
}

/* Sets what is not set yet. A value pasted from a file may end in a line break. */
static hr_status fill(char **setting, const char *value) {
    if (!*setting && value && *value) {
        *setting = strndup(value, strcspn(value, "\r\n"));
        return *setting ? HR_OK : hr_fail_no_memory();
    }
    return HR_OK;
}

static hr_status find_file(char **path, const char *named, const char *usual) {
    const char *home = HR_VARIABLE("HOME");
    const char *given = named ? named : usual;
    if (!home || strncmp(given, "~/", 2) != 0) {
        return fill(path, given);
    }
    if (asprintf(path, "%s%s", home, given + 1) < 0) {
        *path = NULL;
        return hr_fail_no_memory();
    }
    return HR_OK;
}

static hr_status read_profile(const hr_aws *aws, hr_profile *profile) {
    return hr_profile_read(aws->config_path, aws->credentials_path, aws->profile, profile);
}

static hr_status take_keys(hr_aws *aws, const char *id, const char *secret, const char *token) {
    HR_TRY(fill(&aws->key_id, id));
    HR_TRY(fill(&aws->secret_key, secret));
    HR_TRY(fill(&aws->session_token, token));
    if (!aws->key_id != !aws->secret_key) {
        return hr_fail(HR_INVALID, "the AWS credentials need both an access key id and a secret "
                                   "access key, but have only one");
    }
    if (aws->session_token && strlen(aws->session_token) > MAX_TOKEN_LENGTH) {
        return hr_fail(HR_INVALID, "the AWS session token is longer than %d bytes",
                       MAX_TOKEN_LENGTH);
    }
    return HR_OK;
}

static hr_status take_profile_keys(hr_aws *aws, const hr_profile *profile) {
    static const char *const indirect[] = {"role_arn", "sso_session", "sso_start_url",
                                           "credential_process"};
    const char *id = hr_profile_get(profile, "aws_access_key_id");
    for (int i = 0; i < HR_COUNT(indirect) && !id; i++) {
        if (hr_profile_get(profile, indirect[i])) {
            return hr_fail(HR_INVALID,
                           "the AWS profile \"%s\" uses %s, which is not supported: put its keys "
                           "in the environment, with `aws configure export-credentials`",
                           aws->profile, indirect[i]);
        }
    }
    aws->has_keys_from_profile = true;
    return take_keys(aws, id, hr_profile_get(profile, "aws_secret_access_key"),
                     hr_profile_get(profile, "aws_session_token"));
}

static hr_status choose_keys(hr_aws *aws, const hr_profile *profile) {
    const char *id = HR_VARIABLE("AWS_ACCESS_KEY_ID");
    const char *secret = HR_VARIABLE("AWS_SECRET_ACCESS_KEY");
    if (is_on(HR_VARIABLE("AWS_NO_SIGN_REQUEST"))) {
        return HR_OK;
    }
    if (id || secret) {
        return take_keys(aws, id, secret, HR_VARIABLE("AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN"));
    }
    return take_profile_keys(aws, profile);
}

static hr_status choose_server(hr_aws *aws, const hr_profile *profile) {
    HR_TRY(fill(&aws->region, HR_VARIABLE("AWS_REGION", "AWS_DEFAULT_REGION")));
    HR_TRY(fill(&aws->region, hr_profile_get(profile, "region")));
    HR_TRY(fill(&aws->region, "us-east-1"));
    HR_TRY(fill(&aws->endpoint, HR_VARIABLE("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")));
    HR_TRY(fill(&aws->endpoint, hr_profile_get(profile, "s3.endpoint_url")));
    HR_TRY(fill(&aws->endpoint, hr_profile_get(profile, "endpoint_url")));
    HR_TRY(fill(&aws->ca_bundle, HR_VARIABLE("AWS_CA_BUNDLE")));
    HR_TRY(fill(&aws->ca_bundle, hr_profile_get(profile, "ca_bundle")));
    HR_TRY(fill(&aws->addressing_style, hr_profile_get(profile, "s3.addressing_style")));
    aws->verifies_certificates = !is_on(HR_VARIABLE("DALI_S3_NO_VERIFY_SSL"));
    if (!hr_aws_is_region(aws->region)) {
        return hr_fail(HR_INVALID, "\"%s\" is not the name of an AWS region", aws->region);
    }
    if (aws->endpoint && (!hr_url_is_web(aws->endpoint) || strpbrk(aws->endpoint, "@?#"))) {
        return hr_fail(HR_INVALID, "the S3 endpoint must begin with https:// or http://, and have "
                                   "no password or query");
    }
    return HR_OK;
}

static hr_status apply(hr_aws *aws, const hr_profile *profile) {
    if (!profile->exists && strcmp(aws->profile, "default") != 0) {
        return hr_fail(HR_INVALID, "the AWS profile \"%s\" is in neither \"%s\" nor \"%s\"",
                       aws->profile, aws->config_path, aws->credentials_path);
    }
    HR_TRY(choose_server(aws, profile));
    return choose_keys(aws, profile);
}

hr_status hr_aws_load(hr_aws *aws) {
    *aws = (hr_aws){0};
    HR_TRY(fill(&aws->profile, HR_VARIABLE("AWS_PROFILE", "AWS_DEFAULT_PROFILE")));
    HR_TRY(fill(&aws->profile, "default"));
    HR_TRY(find_file(&aws->config_path, HR_VARIABLE("AWS_CONFIG_FILE"), "~/.aws/config"));
    HR_TRY(find_file(&aws->credentials_path, HR_VARIABLE("AWS_SHARED_CREDENTIALS_FILE"),
                     "~/.aws/credentials"));
    hr_profile profile;
    hr_status status = read_profile(aws, &profile);
    if (status == HR_OK) {
        status = apply(aws, &profile);
    }
    hr_profile_free(&profile);
    return status;
}

static void free_keys(const hr_aws *aws) {
    free(aws->key_id);
    free(aws->secret_key);
    free(aws->session_token);
}

void hr_aws_free(hr_aws *aws) {
    free_keys(aws);
    free(aws->region);
    free(aws->endpoint);
    free(aws->ca_bundle);
    free(aws->addressing_style);
    free(aws->profile);
    free(aws->config_path);
    free(aws->credentials_path);
    *aws = (hr_aws){0};
}

static bool differ(const char *old, const char *new) {
    return strcmp(old ? old : "", new ? new : "") != 0;
}

bool hr_aws_renew(hr_aws *aws) {
    if (!aws->has_keys_from_profile) {
        return false;
    }
    hr_aws next = *aws;
    next.key_id = next.secret_key = next.session_token = NULL;
    hr_profile profile;
    bool is_new = read_profile(aws, &profile) == HR_OK &&
                  take_profile_keys(&next, &profile) == HR_OK && next.key_id &&
                  (differ(aws->secret_key, next.secret_key) ||
                   differ(aws->session_token, next.session_token));
    hr_profile_free(&profile);
    free_keys(is_new ? aws : &next);
    if (is_new) {
        aws->key_id = next.key_id;
        aws->secret_key = next.secret_key;
        aws->session_token = next.session_token;
    }
    return is_new;
}
