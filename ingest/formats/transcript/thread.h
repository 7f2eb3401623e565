/*
 * A conversation as it unfolds, whichever agent wrote it. Its requests and their tool calls are
 * handed on as facts one step behind the reading, so memory does not grow with the file.
 */
#ifndef INGEST_TRANSCRIPT_THREAD_H
#define INGEST_TRANSCRIPT_THREAD_H

#include <math.h>

#include "ingest/formats/fields.h"
#include "ingest/formats/transcript/spans.h"

#define UUID_LENGTH 36

struct moment {
    int64_t time_ms; /* may be UNKNOWN */
    int64_t line;
};

struct usage {
    int64_t input;
    int64_t cache_creation;
    int64_t cache_creation_1h;
    int64_t cache_read;
    int64_t output;
};

#define UNKNOWN_USAGE ((struct usage){ UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN })

/* All NULL for what is no fault of the setup: a command's own failure, or a person's refusal. */
struct tool_error {
    const char *kind;
    const char *program;
    const char *signature;
};

/* A tool call. Numbers and flags are UNKNOWN until they are seen. */
struct call {
    const char *id;
    const char *kind;
    const char *target;
    const char *tool;    /* the agent's name for it; stored only if it fails */
    const char *command; /* of a shell; never stored */
    struct tool_error error;
    int64_t line;
    struct text_size result;
    int64_t failed;
    int64_t filtered;
    bool is_unmeasurable;    /* its result holds more than text */
    bool is_late;            /* its step has been put, and this is only more about it */
    struct attempt *attempt; /* NULL unless it runs tests */

    /* Of a delegation. */
    const char *child;
    const char *agent_type;
    uint64_t prompt_hash;
    int64_t prompt_bytes;
    int64_t background;
    int64_t child_context;
    int64_t child_operations;
};

/* A request with the calls that it made. */
struct step {
    struct arena arena;
    const char *id; /* NULL until the request is seen */
    const char *model;
    const char *speed; /* "fast" or NULL */
    const char *branch;
    struct moment at;
    struct usage usage;
    int64_t later_context; /* of further passes of the model within the same response */
    bool is_final;
    int64_t seq; /* UNKNOWN where this is not its first or its own record */
    bool is_prompted;
    const char *preceded_by; /* may be NULL */
    bool is_copy;            /* a fork says that it has it from another thread */
    ARRAY(struct call) calls;
};

struct failure {
    const char *cause;
    const char *detail; /* may be NULL */
};

/* A prompt worked to its end. For a checkpoint, its texts come first and then its numbers. */
struct agent_run {
    const char *id;        /* NULL until the model has answered */
    const char *former_id; /* under which another reading may have put it; may be NULL */
    const char *path;
    const char *model;
    const char *outcome;    /* as things stand */
    struct failure failure; /* holds while the outcome is "error" */
    struct moment start;
    int64_t end_line;
    int64_t last_ms;
    int64_t prompts; /* more than 1 if it was woken again, which starts the limit's count anew */
    int64_t requests;
    int64_t tool_results;
    int64_t context_total;
    int64_t limit;
    int64_t is_hit_inferred; /* "max_turns" comes from a setting, not from the record */
    int64_t retry_ms;        /* waited to retry a request that has no response yet */
    int64_t lost_ms;         /* waited for those that got one */
};

/* What a headless run says of itself at its end. */
struct run_report {
    int64_t turns;
    int64_t duration_ms;
    struct usage usage; /* with its subagents' */
    int64_t main_output;
    double cost_usd;
};

#define UNKNOWN_REPORT ((struct run_report){ UNKNOWN, UNKNOWN, UNKNOWN_USAGE, UNKNOWN, NAN })

/* What a turn limit counts. Claude Code has changed it twice. */
enum turn_unit {
    TURNS_ARE_REQUESTS,
    TURNS_ARE_TOOL_RESULTS,
    TURNS_ARE_PROMPT_AND_TOOL_RESULTS
};

/* What records repeat, and what changes the prompt's prefix when it changes. */
enum prefix_part {
    PREFIX_VERSION,
    PREFIX_MODE,
    PREFIX_EFFORT,
    PREFIX_THINKING,
    PREFIX_INSTRUCTIONS,
    PREFIX_PERMISSIONS,
    PREFIX_PARTS
};

/* A checkpoint keeps the texts from `parent` to the run's, and the numbers from the run's on. */
struct thread {
    struct transcript *transcript;
    struct arena *scratch; /* for one record */
    struct arena *lasting; /* for the whole file */
    const char *id;
    const char *parent;
    const char *version;
    const char *agent_type;
    const char *origin;
    const char *branch;
    const char *prefix_change; /* since the last request; may be NULL */
    struct agent_run run;
    int64_t context_window;
    struct moment start;
    int64_t last_ms;
    int64_t seq;
    int64_t turn_unit;
    int64_t is_prompted;          /* since the last request */
    int64_t prefix[PREFIX_PARTS]; /* hashes, which are positive once seen */

    bool is_disturbed; /* something besides a tool result entered the context since then */
    bool is_echo;      /* seen in a stream, or as a copy: its own transcript knows better */
    bool is_partial;   /* some of its requests are left out here */
    struct step current;
    struct step next; /* for calls that are recorded before their request */
};

/* One file's threads. An importer sets the first members. */
struct transcript {
    struct import *import;
    const char *agent;
    void (*finish)(void *context); /* called after the last record; may be NULL */
    struct arena scratch;          /* for one record */
    const char *cwd;
    const char *remote;
    bool is_foreign; /* it was written in another repository, and is not wanted */
    struct map threads_by_id;
    ARRAY(struct thread *) threads;
    size_t threads_parked;
    struct arena seen_arena;
    struct map seen; /* recent ids of requests and calls */

    const char *counted; /* how far into the text that is being read `line` holds */
    int64_t line;
    struct bookmark line_start;
    bool is_first_on_line;
    struct bookmark checkpoint;
    struct thread saved; /* as it was at the checkpoint; no id if there is none */
    int64_t saved_extra;
};

static inline int64_t usage_context(const struct usage *usage)
{
    return sum_known(usage->input, sum_known(usage->cache_creation, usage->cache_read));
}

/* reader.c: going through the records, however damaged, and resuming where the file has grown. */

/* Reads the object that the scan is at. If the scan fails, it may still use what it got. */
typedef void record_scanner(void *context, struct scan *scan, int64_t line);

/* Whether one of the first records passes the test, which reads it from the scan. */
bool transcript_recognises(const struct source *source, bool (*is_ours)(struct scan *scan));

/* Reads every record, and closes the transcript. */
int transcript_load(struct transcript *transcript, record_scanner *read, void *context,
                    struct error *err);

/* Says that reading could start again at this line, knowing only the thread and one number. */
void thread_checkpoint(const struct thread *thread, int64_t extra);

/* If the file has only grown, moves to its last checkpoint and gives the thread, else NULL. */
struct thread *transcript_resume(struct transcript *transcript);

/* Saves the last checkpoint, puts what is left, and frees the transcript. */
void transcript_close(struct transcript *transcript);

/* The line of a place in the current record. Places must be asked for in order. */
int64_t transcript_line_at(struct transcript *transcript, const char *place);

/* Says where the agent worked, once. Afterwards the caller must stop if `is_foreign` is set. */
void transcript_locate(struct transcript *transcript, const char *cwd, const char *remote);

/* Counts a record of a type that the importer has never heard of: the format may have changed. */
void transcript_count_unknown(struct transcript *transcript, struct span type, int64_t line);

struct moment moment_of(struct transcript *transcript, struct span timestamp, int64_t line);

/* The start of a small file near the transcript, such as its settings; NULL if it is unreadable. */
const char *read_small_file(struct arena *arena, const char *path);

/* thread.c */

/* Finds or starts the thread. */
struct thread *transcript_thread(struct transcript *transcript, const char *id);
void thread_put_steps(struct thread *thread); /* and frees them */

/* Whether the id of a request or a call is new to this file. */
bool transcript_first_sees(struct transcript *transcript, const char *id);

/* Replaces a lasting text if the value is another. */
void transcript_update(struct transcript *transcript, const char **text, struct span value);

/* Notes that a record of the thread was written at that moment. */
void thread_touch(struct thread *thread, struct moment at);

/* Gives the next request its `preceded_by`. The first word stands, and must be a lasting one. */
void thread_change_prefix(struct thread *thread, const char *word);

/* The same if the value is another than last time. An absent value says nothing. */
void thread_watch_prefix(struct thread *thread, enum prefix_part part, struct span value);

/* Ends the run so far and starts another, or with `continues` wakes the same one. */
void thread_prompt(struct thread *thread, struct moment at, bool continues);

/* Puts the step so far, and makes the next one current. Its `is_final` is set. */
void thread_request(struct thread *thread, const char *id, const char *model, struct usage usage,
                    struct moment at);

/* What is left of a count, at least 0. */
int64_t count_less(int64_t total, int64_t part);

/* Joins each count with the other's. The hour's cache writes stay as they are. */
void usage_join(struct usage *usage, const struct usage *other, int64_t (*join)(int64_t, int64_t));

/* For an agent whose input includes what was read from the cache and written to it. */
struct usage usage_from_context(int64_t context, int64_t written, int64_t read, int64_t output);

/* ending.c */

/* What a record says of an error. Any member may be absent. */
struct error_signs {
    struct span code;   /* the agent's word for it */
    struct span status; /* of the provider's HTTP response */
    const char *text;   /* the provider's or the program's, never the model's or a tool's */
    bool is_from_provider;
};

/* Whether the word is one by which an agent says that it failed. */
bool failure_is_code(const char *code);
struct failure failure_of(const struct thread *thread, struct error_signs signs);

/* Each gives the run its outcome as things stand. The last two also say where to cite it. */
void run_advance(struct agent_run *run, const char *outcome, struct moment at);
void run_end(struct agent_run *run, const char *outcome, struct moment at);
void run_fail(struct agent_run *run, struct failure failure, struct moment at);

/* Choices of an agent's JSON settings files, the strongest first. */
struct settings_files {
    const char *in_project; /* from the transcript's `cwd` */
    const char *own_folder; /* a part of the transcript's own path, such as "/.gemini/" */
    const char *in_own_folder;
};

/* The number at a dotted key in the first file that has the key; UNKNOWN unless it is positive. */
int64_t step_limit_read(struct transcript *transcript, const struct settings_files *files,
                        const char *key);

/*
 * Gives a run that is about to be put a limit from the settings, and the outcome "max_turns" if
 * its requests reached it and it was not interrupted and did not fail. A run that went past the
 * limit shows that the setting did not hold then, and gets neither.
 */
void step_limit_apply(struct agent_run *run, int64_t limit);

/* call.c */

/* What a tool is asked to do. Its kind says which of the last four members count. */
struct tool_use {
    const char *id;
    const char *tool;
    const struct translation *kinds; /* by the tool's name */
    const char *kind;                /* in place of that; may be NULL */
    const char *command;
    const char *file;
    struct span prompt;
    struct span agent_type;
};

/* NULL for a call that this file has already had. */
struct call *thread_add_call(struct thread *thread, struct step *step, const struct tool_use *use,
                             int64_t line);

/* A call with nothing known but its id. */
struct call call_new(const char *id, int64_t line);

/* Some providers number calls from 1 in every conversation, so this puts the thread's id first. */
const char *call_id_in(const struct thread *thread, struct span id);

/* Among those of the current and the next step. */
struct call *thread_find_call(struct thread *thread, const char *id);

/* The same for a result, whose call may be a late one. NULL, with a remark, if there is none. */
struct call *thread_answered_call(struct thread *thread, const char *id, int64_t line);

/* The one file that a patch names after "*** Update File: " or the like, else NULL. */
const char *patched_file(struct arena *arena, const char *patch);

struct tool_result {
    const char *output; /* may be NULL */
    int64_t exit_code;  /* may be UNKNOWN */
    bool is_refusal;    /* the tool's own error, and no output of the command */
    bool goes_on;       /* the command is still running */
};

/* Explains the call's failure if it is marked as failed, and puts its attempt if it ran tests. */
void call_end(struct thread *thread, struct call *call, struct tool_result result,
              struct moment at);

/* The second half of that for an output that is a JSON string, of which little is decoded. */
void call_end_tests(struct thread *thread, struct call *call, struct span output, int64_t exit_code,
                    struct moment at);

/* tool_error.c: fills the call's `error`. Nothing of the output is kept but a program's name. */
void call_explain_failure(struct thread *thread, struct call *call, const char *output,
                          int64_t exit_code);

/* facts.c */

void fact_set_usage(struct fact *fact, const struct usage *usage);

/* The thread, with what is left of its steps and its run. */
void put_thread(struct thread *thread);

/* The request and its calls. `measured` is what its one result added, or UNKNOWN. */
void put_step(const struct thread *thread, const struct step *step, int64_t measured);

/* A request that costs money but is no part of the conversation, such as an advisor's. */
struct side_request {
    const struct thread *thread;
    const char *id;
    const char *model; /* may be NULL */
    struct usage usage;
    struct moment at;
};

/* Does nothing for one without an id. */
void put_side_request(struct side_request request);
void put_late_call(const struct thread *thread, const struct call *call);

/* Of something that happened in the current step. */
void put_in_step(const struct thread *thread, struct fact *fact, struct moment at);

/* Does nothing for a run that never began, such as a slash command's. The report may be NULL. */
void put_run(const struct thread *thread, const struct run_report *report);

/* The id of a run that is known from its report alone. A transcript can work it out too. */
const char *reported_run_id(const struct thread *thread, int64_t context_total);

/* The same for a report without tokens, as a job log shows it. */
const char *summarised_run_id(const struct thread *thread, const struct run_report *report);

/* Without an id it is named after its place in the thread. */
void put_compaction(struct thread *thread, const char *id, const char *trigger,
                    int64_t tokens_before, struct moment at);

/* What a parent knows of the subagent of a call, and the turn limit that stopped it, if any. */
void put_child(const struct thread *parent, const struct call *call, int64_t limit,
               struct moment at);

#endif
