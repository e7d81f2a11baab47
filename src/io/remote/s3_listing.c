#include "io/remote/s3_listing.h"

#include <stdlib.h>
#include <string.h>

#include "io/remote/s3.h"
#include "io/remote/xml.h"

#define RESULT "/ListBucketResult"

typedef struct listing {
    hr_url prefix;
    hr_file_entry folder;
    const hr_name_filter *filter;
    hr_folder_contents *contents;
} listing;

/* Whether the keys are encoded may be told only after them. */
typedef struct page {
    hr_file_set keys;
    bool is_complete, is_truncated, is_encoded;
    hr_url next_token;
} page;

static hr_status take_element(void *context, const char *path, const char *text) {
    page *result = context;
    if (strcmp(path, RESULT "/Contents/Key") == 0 ||
        strcmp(path, RESULT "/CommonPrefixes/Prefix") == 0) {
        return hr_file_set_add(&result->keys, "", text, 0);
    }
    if (strcmp(path, RESULT "/IsTruncated") == 0) {
        result->is_truncated = strcmp(text, "true") == 0;
    } else if (strcmp(path, RESULT "/EncodingType") == 0) {
        result->is_encoded = strcmp(text, "url") == 0;
    } else if (strcmp(path, RESULT "/NextContinuationToken") == 0) {
        hr_url_add(&result->next_token, "%s", text);
    } else if (strcmp(path, RESULT) == 0) {
        result->is_complete = true;
    }
    return HR_OK;
}

static hr_status add_key(const listing *in, const char *key, bool is_encoded) {
    hr_url decoded;
    hr_url_clear(&decoded);
    hr_url_add(&decoded, "%s", key);
    if (is_encoded) {
        hr_url_decode(decoded.text);
    }
    if (strncmp(decoded.text, in->prefix.text, in->prefix.length) != 0) {
        return hr_fail(HR_IO_ERROR, "the server listed a key outside the prefix");
    }
    char *name = decoded.text + in->prefix.length;
    char *slash = strchr(name, '/');
    if (!*name || slash == name) {
        return HR_OK; /* the object that marks a folder, or a folder with no name */
    }
    if (slash) {
        *slash = '\0';
    }
    return hr_folder_contents_add(in->contents, in->folder, name, slash != NULL, in->filter);
}

/* The parameters are in the order in which they are signed. */
static hr_status make_query(const listing *in, const hr_url *token, hr_url *query) {
    hr_url_clear(query);
    if (token->length > 0) {
        hr_url_add(query, "continuation-token=");
        hr_url_add_encoded(query, token->text, token->length, "");
        hr_url_add(query, "&");
    }
    hr_url_add(query, "delimiter=%%2F&encoding-type=url&list-type=2&prefix=");
    hr_url_add_encoded(query, in->prefix.text, in->prefix.length, "");
    return hr_url_check(query);
}

static hr_status fetch_page(hr_transfers *transfers, const hr_request *request, page *result) {
    hr_transfer *transfer = NULL;
    const hr_response *response = NULL;
    HR_TRY(hr_transfer_start(transfers, request, &transfer));
    hr_status status = hr_transfer_wait(transfer, &response);
    if (status == HR_OK && response->outcome == HR_DECLINED) {
        status = hr_fail(HR_IO_ERROR, "the server's answer is too large for a listing");
    } else if (status == HR_OK) {
        status = hr_xml_read(response->data, response->size, take_element, result);
    }
    hr_transfer_release(transfer);
    return status;
}

/* Sets the token of the next page, which is empty after the last. */
static hr_status take_page(const listing *in, const page *result, hr_url *token) {
    if (!result->is_complete) {
        return hr_fail(HR_IO_ERROR, "the server's answer is not a listing");
    }
    const hr_url *next = &result->next_token;
    if (result->is_truncated && (next->length == 0 || strcmp(next->text, token->text) == 0)) {
        return hr_fail(HR_IO_ERROR, "the server does not say where its listing goes on");
    }
    hr_url_clear(token);
    hr_url_add(token, "%s", result->is_truncated ? next->text : "");
    for (int64_t i = 0; i < result->keys.count; i++) {
        HR_TRY(add_key(in, result->keys.entries[i].name, result->is_encoded));
    }
    return HR_OK;
}

static hr_status read_page(hr_transfers *transfers, const char *root, const listing *in,
                           hr_url *token) {
    hr_url query;
    HR_TRY(make_query(in, token, &query));
    hr_request request = {.extent = {root, 0, HR_WHOLE_FILE}, .query = query.text};
    page result = {0};
    hr_status status = fetch_page(transfers, &request, &result);
    if (status == HR_OK) {
        status = take_page(in, &result, token);
    }
    hr_file_set_free(&result.keys);
    return status;
}

static void add_folder_name(hr_url *prefix, const char *name) {
    if (*name) {
        hr_url_add(prefix, "%s%s", name, name[strlen(name) - 1] == '/' ? "" : "/");
    }
}

hr_status hr_s3_list(hr_transfers *transfers, const char *root, hr_file_entry folder,
                     const hr_name_filter *filter, hr_folder_contents *contents) {
    listing in = {.folder = folder, .filter = filter, .contents = contents};
    add_folder_name(&in.prefix, hr_s3_key(root));
    add_folder_name(&in.prefix, folder.name);
    HR_TRY(hr_url_check(&in.prefix));
    hr_url token;
    hr_url_clear(&token);
    do {
        HR_TRY(read_page(transfers, root, &in, &token));
    } while (token.length > 0);
    hr_folder_contents_sort(contents);
    return HR_OK;
}
