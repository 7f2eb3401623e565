/* Going through a transcript's records, however damaged, and resuming where it has grown. */
#ifndef INGEST_TRANSCRIPT_READER_H
#define INGEST_TRANSCRIPT_READER_H

#include "ingest/formats/transcript/thread.h"

struct reader {
    struct transcript transcript;
    struct bookmark line_start; /* of the line that is being read */
    bool is_first_on_line;
    bool is_foreign; /* it was written in another repository, and is not wanted */

    struct bookmark checkpoint;
    struct thread saved; /* as it was at the checkpoint; no id if there is none */
    int64_t saved_extra;
};

/* Reads the object that the scan is at. If the scan fails, it may still use what it got. */
typedef void record_scanner(void *context, struct scan *scan, int64_t line);

/* Whether one of the first records passes the test, which reads it from the scan. */
bool reader_recognises(const struct source *source, bool (*matches)(struct scan *scan));

/*
 * If the file has only grown since it was last read, moves to its last checkpoint and gives the
 * thread as it was there, with *extra as it was saved. Otherwise NULL.
 */
struct thread *reader_resume(struct reader *reader, int64_t *extra);

int reader_run(struct reader *reader, record_scanner *scan_record, void *context,
               struct error *err);

/* Saves the last checkpoint, and closes the transcript. */
void reader_close(struct reader *reader);

/* Says where the agent worked, once. Afterwards the caller must stop if `is_foreign` is set. */
void reader_locate(struct reader *reader, struct span cwd, struct span remote);

/*
 * Says that reading could start again at this line, knowing only the thread as it is now and
 * one more number. Call it before the record changes anything.
 */
void reader_checkpoint(struct reader *reader, const struct thread *thread, int64_t extra);

/* Counts a record of a type that the importer has never heard of: the format may have changed. */
void reader_count_unknown(struct reader *reader, struct span type, int64_t line);

struct moment moment_of(struct import *import, struct span timestamp, int64_t line);

#endif
