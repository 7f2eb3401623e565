/* A simulated year of one team. README.md gives the assumptions. */
#ifndef TESTS_BENCH_YEAR_YEAR_H
#define TESTS_BENCH_YEAR_YEAR_H

#include "analyze/stats/stats.h"
#include "base/timestamp.h"
#include "schema/fact.h"

enum {
    YEAR_DAYS = 365,
    CALENDAR_DAYS = YEAR_DAYS + 60, /* the last failures are mended after the year */
    MOST_PEOPLE = 3,
    FAULT_DAY = 42
};

enum shape {
    SHAPE_SOLO,
    SHAPE_TEAM,
    SHAPE_PIPELINE,
    SHAPE_BOT,
    SHAPE_COUNT
};

/* Real trouble, from FAULT_DAY on. */
enum fault {
    FAULT_NONE,
    FAULT_LIMIT_DROPS,
    FAULT_TURNS_DOUBLE,
    FAULT_LOGIN_EXPIRES,
    FAULT_ALL_CRASH,
    FAULT_HALF_CRASH,
    FAULT_STORY_FORGOTTEN,
    FAULT_DONE_WITH_FAILING_TESTS,
    FAULT_REVIEWS_SKIPPED,
    FAULT_TRANSCRIPTS_STOP,
    FAULT_WORK_STOPS
};

struct record {
    int64_t written_ms;
    struct fact *fact;
};

/* What really befell a task, against which a first notice is checked. */
struct setback {
    const char *kind; /* the cause of a failed run, LOOP or CAP */
    const char *task;
    int64_t time_ms;
    int64_t mended_ms; /* INT64_MAX if never */
    bool is_told;
};

#define LOOP "debug-loop"
#define CAP "review-cap-reached"

struct year {
    struct arena *arena;
    struct generator *generator;
    enum shape shape;
    enum fault fault;
    bool waits_for_its_owner; /* in a team, nobody takes over from a person on holiday */
    int64_t start_ms;
    int64_t fault_ms; /* when the fault first showed; UNKNOWN until then */
    int64_t serial;
    bool is_working[MOST_PEOPLE][CALENDAR_DAYS];
    bool is_provider_down[CALENDAR_DAYS];
    ARRAY(struct record) records; /* in the order of their writing, once the year is simulated */
    ARRAY(struct setback) setbacks;

    /* By night, so that the likeliest to alert can be picked. */
    int64_t oldest_unmended[CALENDAR_DAYS]; /* in days */
    int64_t mishaps[CALENDAR_DAYS];
};

/* One person's or the orchestrator's piece of work, as it goes on. */
struct work {
    struct year *year;
    size_t person;
    int64_t now_ms;
    const char *task; /* NULL for the bot, like the next */
    const char *epic;
    const char *thread;
    const char *context; /* in which its reviews are answered */
    double effort;       /* the epic's factors */
    double risk;
    int64_t spent_ms;
};

/* A field has its text, its list, or else its number. A text field without a text is left out. */
struct entry {
    const char *field;
    const char *text;
    int64_t number;
    json_t *list;
};

#define RECORD(work, type, id, ...) \
    work_record(work, type, id, (const struct entry[]){ __VA_ARGS__, { NULL } })

/* calendar.c */
bool year_chance(const struct year *year, double share);
int64_t year_between(const struct year *year, int64_t low, int64_t high);
double year_lognormal(const struct year *year, double sigma);
int64_t year_day(const struct year *year, int64_t time_ms);
void year_draw_calendar(struct year *year);
const char *work_new_id(const struct work *work, const char *prefix);
void work_record(const struct work *work, const char *type, const char *id,
                 const struct entry *entries);
void work_spend(struct work *work, int64_t duration_ms);
void work_wait_for_mending(struct work *work);
void work_suffer(const struct work *work, const char *kind);
void work_recover(const struct work *work); /* from all that its task has suffered */

/* Whether it is unmended then, and none of its kind has been mended on another task. */
bool setback_is_new(const struct year *year, const struct setback *setback, int64_t now_ms);
bool work_has_fault(const struct work *work, enum fault fault);

/* steps.c */
void work_converse(struct work *work);
const char *work_run(struct work *work, const char *attempt); /* why it failed, or NULL */
void work_debug(struct work *work);
int64_t work_review(struct work *work, const char *attempt); /* its rounds; `attempt` may be NULL */
void work_test_nightly(struct work *work);
const char *work_merge(struct work *work); /* the commit */

/* team.c: fills in a year that has its arena, generator, shape and fault. */
void year_simulate(struct year *year, int64_t days);

#endif
