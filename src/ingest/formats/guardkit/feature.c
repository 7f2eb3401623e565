#include "ingest/formats/formats.h"

static bool recognises(struct source *source)
{
    (void)source;
    return false;
}

const struct importer guardkit_feature_importer = { "guardkit-feature", recognises };
