#include "ingest/formats/formats.h"

static bool recognises(struct source *source)
{
    (void)source;
    return false;
}

const struct importer action_log_importer = { .name = "claude-code-action-log", .recognises = recognises };
