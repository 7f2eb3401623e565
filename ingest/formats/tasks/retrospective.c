#include "ingest/formats/formats.h"

static bool recognises(struct source *source)
{
    (void)source;
    return false;
}

const struct importer team_retrospective_importer = { .name = "team-retrospective", .recognises = recognises };
