/* The nightly digest, written out. */
#ifndef REPORT_DIGEST_H
#define REPORT_DIGEST_H

#include "model/digest.h"

/* Plain text for a mail. Prints nothing if there is nothing to tell. */
void digest_print(FILE *out, const struct digest *digest);

/* Fills an empty object. */
void digest_to_json(json_t *object, const struct digest *digest);

#endif
