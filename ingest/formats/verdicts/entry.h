/* One line of a Findings Index, in any of the forms that models give it. */
#ifndef INGEST_VERDICTS_ENTRY_H
#define INGEST_VERDICTS_ENTRY_H

#include "ingest/formats/verdicts/view.h"

enum entry_kind {
    ENTRY_PROSE,
    ENTRY_FILLER,  /* a table's head, a count, or "none" */
    ENTRY_CAPTION, /* a severity for the items below it */
    ENTRY_ITEM     /* a finding, which may lack a severity */
};

struct entry {
    enum entry_kind kind;
    struct view_issue issue;
};

/* What a table's head has said of its columns, counted from 1. Starts zeroed. */
struct entry_columns {
    size_t title;
    size_t place;
};

/* The line is trimmed and not empty. */
struct entry entry_read(struct arena *arena, const char *line, struct entry_columns *columns);

/* Whether a title starts as "1,212 rows" does. Format 1 left such entries out of a review's id. */
bool entry_opens_like_count(const char *title);

/* Fills in file and line if the text starts with a place such as "src/a.c:12". */
void entry_locate(struct arena *arena, const char *text, struct view_issue *issue);

#endif
