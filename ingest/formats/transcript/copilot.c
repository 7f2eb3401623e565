#include "ingest/formats/formats.h"

static bool recognises(struct source *source)
{
    (void)source;
    return false;
}

const struct importer copilot_importer = { .name = "copilot-cli", .recognises = recognises };
