/* The files that tools work on, named so that they give away no user. */
#ifndef INGEST_TRANSCRIPT_TARGET_H
#define INGEST_TRANSCRIPT_TARGET_H

#include "ingest/formats/transcript/thread.h"

/* A path that a tool was given, as seen from where the agent worked. NULL gives NULL. */
const char *transcript_path(const struct transcript *transcript, struct arena *arena,
                            const char *path);

#endif
