/* Reading back the findings.json of earlier retrospectives. They are results, and so no facts. */
#ifndef INGEST_RETROSPECTIVES_H
#define INGEST_RETROSPECTIVES_H

#include "model/retrospective.h"
#include "model/settings.h"

/* Those under --out, then those that git tracks. A file that cannot be read adds a problem. */
struct retrospectives retrospectives_read(struct arena *arena, const struct settings *settings,
                                          struct strings *problems);

#endif
