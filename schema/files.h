/* The record of which files were read on this machine, and what became of each. */
#ifndef SCHEMA_FILES_H
#define SCHEMA_FILES_H

#include <jansson.h>

#include "schema/query.h"

/* The signature of a file whose facts were stored before an upgrade. */
#define FILE_OUTDATED 1

/* The format of what debrief wrote itself. */
#define FILE_OWN_FORMAT "debrief-output"

enum file_outcome {
    FILE_IMPORTED,
    FILE_UNRECOGNISED,
    FILE_FAILED,
    FILE_ELSEWHERE /* a transcript of another repository */
};

struct file_note {
    int64_t line; /* the first that it applies to, or 0 */
    const char *message;
    int64_t count;
    bool is_warning; /* something was lost; otherwise it is only a remark */
};

struct file_record {
    const char *path;  /* absolute */
    const char *label; /* as reports may show it */
    const char *project;
    int64_t signature; /* UNKNOWN for a file that must be read every time */
    int64_t content_hash;
    const char *format; /* the importer; "json" for JSON that none recognises */
    enum file_outcome outcome;
    int64_t facts;
    bool is_undated;
    int64_t warnings;
    const char *progress;          /* where to go on if it grows, as JSON; may be NULL */
    ARRAY(struct file_note) notes; /* for a file that was not imported, the last is the cause */
};

struct file_records {
    struct file_record *items;
    size_t count;
    size_t capacity;
};

const char *file_outcome_name(enum file_outcome outcome);

/* "line 12: 'turns' is not a number (3 times)" */
const char *file_note_text(struct arena *arena, const struct file_note *note);

/* A new array of {line, message, count, is_warning}. */
json_t *file_notes_json(const struct file_record *record);

/* Loads the record of one path, or with NULL all records in the order of their labels. */
int files_load(sqlite3 *db, struct arena *arena, const char *path, struct file_records *records,
               struct error *err);

/* A query for files_save, to be kept for many records and then closed. */
struct query files_open_saver(sqlite3 *db);
int files_save(struct query *saver, const struct file_record *record, struct error *err);

int files_forget(sqlite3 *db, const char *path, struct error *err);

/* Ages the file's epics and tasks, in order, so that what is read from it next overrules them. */
int files_age_facts(sqlite3 *db, const struct file_record *record, struct error *err);

/* The commit up to which a scope's history has been read; *head is NULL if it never was. */
int files_load_mark(sqlite3 *db, struct arena *arena, int64_t scope, const char **head,
                    struct error *err);
int files_save_mark(sqlite3 *db, int64_t scope, const char *head, struct error *err);

#endif
