/* The rules that `debrief check` applies. To add one, give it a row in checks.c. */
#ifndef CLI_CHECKS_H
#define CLI_CHECKS_H

#include "cli/invocation.h"
#include "model/results.h"

/* What the word after a check's name is. */
enum subject {
    SUBJECT_NONE,
    SUBJECT_KIND,
    SUBJECT_FILE,         /* judged alone, and not stored */
    SUBJECT_FILE_OR_USUAL /* the same; without one, the usual places are imported first */
};

struct check {
    const char *name;
    enum subject subject;
    int (*run)(sqlite3 *db, const struct settings *settings, struct results *results,
               struct error *err);
    void (*answer)(struct invocation *invocation, const struct results *results);
    const char *description;
};

extern const struct check checks[];
extern const size_t check_count;

struct strings check_names(struct arena *arena);

/* Its subject as a usage line shows it, such as "[FILE]"; "" if it takes none. */
const char *check_operand(const struct check *check);

#endif
