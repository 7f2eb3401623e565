#include "ingest/formats/formats.h"

static bool recognises(struct source *source)
{
    (void)source;
    return false;
}

const struct importer codex_stream_importer = { .name = "codex-stream", .recognises = recognises };
