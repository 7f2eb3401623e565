/* A log and a task's folder share ids only by a checkpoint. This joins what has none. */
#ifndef INGEST_GUARDKIT_TWINS_H
#define INGEST_GUARDKIT_TWINS_H

#include "ingest/writer.h"

/* Folds the attempts and calls of artifacts into those of logs. No other thread may be writing. */
void guardkit_fold_twins(struct writer *writer);

#endif
