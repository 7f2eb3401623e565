/* What an importer works with while it turns one source into facts. It may run on any thread. */
#ifndef INGEST_IMPORT_H
#define INGEST_IMPORT_H

#include "base/member.h"
#include "ingest/git/version.h"
#include "ingest/origin.h"
#include "ingest/source.h"
#include "ingest/writer.h"

/* What is known of a source from outside it. */
struct provenance {
    const struct origin *origin;
    int64_t time_ms;        /* from --time, a commit or the mtime; may be UNKNOWN */
    const char *time_basis; /* which of those */
    bool is_rewritten;      /* it is known to follow an earlier version of the same file */
    bool must_be_ours;      /* it lies among the transcripts of all repositories */
    bool is_committed;      /* it equals its version at HEAD */
    int64_t folder_state;   /* changes with any file beside it; UNKNOWN unless all were looked at */
    struct shelf *shelf;    /* the reviews around it; NULL where its neighbours are not asked */
};

struct import {
    struct source *source;
    struct arena *arena; /* freed when the source is done */
    const struct import_settings *settings;

    /* The rest is for the functions below. */
    struct provenance provenance;
    int64_t observed_ms;
    int64_t line; /* the one that import_each_record is at */
    bool is_ours;
    bool may_be_edited; /* anywhere, so that its ends do not show whether it has only grown */
    uint64_t options_hash;
    const struct file_record *previous; /* from last time, or NULL */
    struct file_record *record;
    struct arena *record_arena;
    struct origins *origins;
    struct writer *writer;
    struct junit_shared *junit;
    struct version *version;
    struct batch batch;
};

/*
 * Says how late the content itself shows the source to be, such as by its newest timestamp;
 * UNKNOWN if it does not show. Where two sources disagree about a fact, the later one wins.
 * It holds for the facts put from now on.
 */
void import_observed_at(struct import *import, int64_t content_time_ms);

/*
 * Hands over a fact that was read at a line (0 if there is none). What it lacks is filled in:
 * project, source, time, and what the flags say. It is stored only if `load` succeeds.
 */
void import_put(struct import *import, struct fact *fact, int64_t line);

/* The same for a fact that another database exported: it is complete as it is. */
void import_put_exported(struct import *import, struct fact *fact);

/* Something was skipped and is lost. Never quote prompts, code or output in the message. */
void import_warn(struct import *import, int64_t line, const char *format, ...) PRINTF_LIKE(3, 4);

/* Something was passed over that is no loss. Equal messages are counted together. */
void import_remark(struct import *import, int64_t line, const char *format, ...) PRINTF_LIKE(3, 4);

/* Counts a record whose type is new to the importer, as a remark. The type may be NULL. */
void import_count_unknown(struct import *import, int64_t line, const char *type);

/* The type that such a remark counts. NULL for any other note. */
const char *import_unknown_type(struct arena *arena, const struct file_note *note);

/* All of the source's text, with a warning if a zero byte ends it early. */
int import_whole_text(struct import *import, const char **text, struct error *err);

/* The line of an object of source_json or of import_each_record, or 0. */
int64_t import_line(const struct import *import, const json_t *object);

/* Which member, by its dotted path, fills which field. A table of these ends with { 0 }. */
struct member_map {
    const char *path;
    const char *field;
};

/*
 * Fills fields as leniently as field_from_json does, with a warning for each member that cannot be
 * read. An absent member leaves its field alone, so a later row may give another spelling.
 */
void import_members(struct import *import, struct fact *fact, const json_t *object,
                    const struct member_map *map, enum zone zone);

/* One member, read in the same way: what is there but unreadable is UNKNOWN, with a warning. */
int64_t import_integer(struct import *import, const json_t *object, const char *path);
int64_t import_flag(struct import *import, const json_t *object, const char *path);
int64_t import_time(struct import *import, const json_t *object, const char *path, enum zone zone);

/* The record and its line hold during the call. */
typedef void record_reader(struct import *import, json_t *record, int64_t line, void *context);

/*
 * Reads a JSON object from each line, warning of the lines that hold none, or else the items of
 * a JSON array, or else the one object.
 */
int import_each_record(struct import *import, record_reader *read, void *context,
                       struct error *err);

/* The same for records that each stand alone: of a file that has grown, only the new lines. */
int import_each_new_record(struct import *import, record_reader *read, void *context,
                           struct error *err);

/*
 * Says where an agent worked, which names the project of the facts from now on. Both may be
 * NULL. False if that makes the source unwanted: it need not be read any further.
 */
bool import_worked_in(struct import *import, const char *cwd, const char *repository);

/* A place in the source, with what had been made of it by then. */
struct bookmark {
    struct input_position position;
    int64_t facts;
    int64_t warnings;
};

struct bookmark import_bookmark(const struct import *import);
bool import_is_worth_resuming(struct bookmark bookmark);

/* Remembers where to go on if the file grows, and what to know there. Takes over the state. */
void import_save_progress(struct import *import, struct bookmark bookmark, json_t *state);

/* If the file has only grown, moves to that place and gives the state (a new reference). */
json_t *import_resume(struct import *import);

/* A full hash for a short one, where the repository has it. */
const char *import_commit(struct import *import, const char *hash);

/* A path that the content names, fit for a report: from the top, and with no home folder. */
const char *import_path(struct import *import, const char *path);

/* A line that the content names, or UNKNOWN if no file can have it. */
int64_t import_line_number(int64_t line);

/* Text from the content, cut down to a title. We store no more of anyone's prose than that. */
const char *import_title(struct import *import, const char *text);
const char *import_title_in(struct arena *arena, const char *text);

/* The source as YAML, with a warning if it repeats a key. NULL on failure. */
json_t *import_yaml(struct import *import, struct error *err);

/*
 * Like import_put, but the named field counts as observed at an earlier time, so that it loses
 * a merge with anything observed since. UNKNOWN is the earliest of times.
 */
void import_put_with_stand_in(struct import *import, struct fact *fact, int64_t line,
                              const char *field_name, int64_t observed_ms);

#endif
