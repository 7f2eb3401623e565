#include "ingest/formats/formats.h"

static bool recognises(struct source *source)
{
    (void)source;
    return false;
}

const struct importer agent_verdict_importer = { "agent-verdict", recognises };
