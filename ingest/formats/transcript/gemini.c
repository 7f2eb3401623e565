#include "ingest/formats/formats.h"

static bool recognises(struct source *source)
{
    (void)source;
    return false;
}

const struct importer gemini_importer = { .name = "gemini-cli", .recognises = recognises };
