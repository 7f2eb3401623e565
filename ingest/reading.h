/* Taking one source from its bytes to stored facts, wholly or not at all. */
#ifndef INGEST_READING_H
#define INGEST_READING_H

#include "ingest/importer.h"
#include "ingest/ingest.h"

/* What all the sources of one ingest share. */
struct reading {
    const struct settings *settings;
    struct origins *origins;
    struct writer *writer;
    struct junit_shared *junit;
    struct version *version; /* takes the epics and tasks in place of the writer; usually NULL */
    const struct discovery *discovery; /* may be NULL */
};

/*
 * Each fills in the record, which must have its path, label and signature, and keeps its text
 * in the arena. `previous` is the file's record from last time, or NULL.
 */
void reading_file(const struct reading *reading, const struct provenance *provenance,
                  enum found_by found_by, const struct file_record *previous,
                  struct file_record *record, struct arena *arena);
void reading_stream(const struct reading *reading, const struct provenance *provenance,
                    struct file_record *record, struct arena *arena);
void reading_version(const struct reading *reading, const struct provenance *provenance,
                     const void *bytes, size_t size, struct file_record *record,
                     struct arena *arena);

/* Changes with everything but the content that could change what a source gives. */
uint64_t reading_options_hash(const struct reading *reading, const struct origin *origin);

/* Records that the file was not imported, and why. */
void reading_reject(struct file_record *record, struct arena *arena, enum file_outcome outcome,
                    int64_t line, const char *cause);

/*
 * Imports the versions of the summary's files that need them (enum upkeep), and of files with a
 * usual name that once lay in the folders, with the changes between them and the commits of their
 * repositories, and the checkpoints of those that the folders lie in. `is_default` says that no
 * paths were named. Commits read on an earlier call are not read again. Call it after the threads
 * have ended.
 */
void history_import(const struct reading *reading, const struct strings *folders, bool is_default,
                    struct ingest_summary *summary);

#endif
