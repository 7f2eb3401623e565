#include "ingest/formats/formats.h"

static bool recognises(struct source *source)
{
    (void)source;
    return false;
}

const struct importer opencode_importer = { .name = "opencode", .recognises = recognises };
