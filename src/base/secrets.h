/* A URL can hold secrets: a user and password before its host, and a signature in its query. */
#ifndef HR_BASE_SECRETS_H
#define HR_BASE_SECRETS_H

#include "base/common.h"
#include "base/status.h"

/* Takes both out of every URL in the text. */
void hr_remove_secrets(char *text);

/* Gives the text itself if it has nothing to remove, and otherwise the copy. */
const char *hr_without_secrets(const char *text, char copy[HR_MESSAGE_SIZE]);

#endif
