#include "ingest/formats/formats.h"

static bool recognises(struct source *source)
{
    (void)source;
    return false;
}

const struct importer story_file_importer = { .name = "story-file", .recognises = recognises };
