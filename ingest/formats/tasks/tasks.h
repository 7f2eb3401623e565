/* What the importers of task lists, task documents, stories and retrospectives share. */
#ifndef INGEST_TASKS_H
#define INGEST_TASKS_H

#include "base/outline.h"
#include "ingest/formats/fields.h"

struct heading {
    const char *text; /* without emphasis */
    int64_t line;
    size_t level;
    const struct heading *above; /* the one whose section it is in; may be NULL */
};

struct checkbox {
    char mark;        /* what stands between the brackets */
    const char *text; /* the rest of the line, as written */
    int64_t line;
    const struct heading *heading; /* may be NULL */
};

struct markdown {
    const char *front_matter; /* with its opening dashes, so that lines count right; may be NULL */
    const char *title;        /* the first heading, unless a checkbox comes first; may be NULL */
    struct outline body;
    int64_t front_lines; /* to add to the numbers of its lines */
    ARRAY(const struct heading *) headings;
    ARRAY(struct checkbox) boxes;
    struct strings prose; /* the lines that are neither of those, nor indented under a checkbox */
};

/* Code blocks and comments are passed over: what they hold is an example. */
struct markdown markdown_read(struct arena *arena, const char *text);
int markdown_load(struct import *import, struct markdown *markdown, struct error *err);

/* Whether the front matter has one of these keys at its top. It need not be valid YAML. */
bool markdown_has_key(const struct markdown *markdown, const char *keys);

/* Whether the text passes the test, and does not define an agent, a command, a rule or a form. */
bool markdown_is(const char *text, bool (*test)(struct arena *, const struct markdown *));

/*
 * The text without the marks of bold type, code and striking out. Stored ids are made from it, so
 * it is not rendered: links, tags and "__init__" stay as they are written.
 */
const char *markdown_plain(struct arena *arena, const char *text);

/* The text of a file that nobody named; "" if it cannot be read. */
const char *neighbour_text(struct arena *arena, const char *folder, const char *name);

struct plain_line {
    const char *text;  /* without emphasis, and without its bullet, checkbox, hashes or emoji */
    const char *lower; /* the same in lower case */
    int64_t number;
    size_t level; /* of a heading, else 0 */
    bool is_item;
    bool is_indented;
    int64_t ticked; /* UNKNOWN unless it has a checkbox */
};

struct passage {
    const struct plain_line *items;
    size_t count;
};

/* All but blank lines, code and comments. */
struct passage passage_of(struct arena *arena, const struct markdown *markdown);

/*
 * The value of "Label: value", also after a "|", or the line under a label that stands alone.
 * NULL if there is none, or only a template's placeholder. The labels are in lower case.
 */
const char *passage_value_at(struct passage passage, size_t index, const char *labels);
const char *passage_value(struct passage passage, const char *labels);

/* A checkbox, taken apart. Each text but the title and the id may be NULL. */
struct item {
    const struct checkbox *box;
    const char *title;
    const char *written_id; /* from a comment */
    const char *number;     /* from the start of the title; it changes as lines come and go */
    const char *skip_reason;
    const char *comment;
    const char *parent;
    const char *id; /* the stem that its words give (schema/listings.h), until list_identify */
};

typedef ARRAY(struct item) item_list;

/* If the whole file is about a story or task, only that owner's work: no acceptance criteria. */
item_list items_read(struct arena *arena, const struct markdown *markdown, const char *owner);
void items_put(struct import *import, const struct markdown *markdown, item_list items);

/* Settles the ids of the items that have no parent. Call it before any fact is put. */
void list_identify(struct import *import, const item_list *items);

/* "4-1" for a heading such as "Story 4.1: Cart", else NULL. The text may be NULL. */
const char *story_named_in(struct arena *arena, const char *heading);

/* Sets what its reviews leave open, and how many rounds its headings show. */
void story_findings_read(struct import *import, struct fact *story, struct passage file);

/* Puts a review for each round. The view `review_pass` numbers them, across the file's versions. */
void story_reviews_put(struct import *import, struct passage file, const char *task);

/*
 * Sets the review's issues, its own count of them and its failing tests. `follow_ups` holds action
 * items that stand elsewhere in the file. False if it names no issue.
 */
bool story_issues_read(struct import *import, struct fact *review, struct passage section,
                       struct passage follow_ups);

/* "high=2,unknown=8" for "fixed 10 issues (2 high)", in lower case. NULL if none, or at odds. */
const char *story_issues_count(struct arena *arena, const char *note);

/* Known by its task and its name, in a document as in a gate's state. The task may be NULL. */
struct fact component_fact(struct arena *arena, const char *task_id, const char *name);

/*
 * The minutes in "6h", "2h 30m" or "1.5 days"; of a range such as "12-16 hours", its upper end.
 * A day is 8 hours and a week 5 days. A number alone is in units of bare_minutes, or no estimate
 * if that is 0. UNKNOWN for anything else, such as story points, and for 0. The text may be NULL.
 */
int64_t effort_minutes(struct arena *arena, const char *text, int64_t bare_minutes);

#endif
