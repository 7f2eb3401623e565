/* A finding as CI services take it: one place in the repository, and one message. */
#ifndef REPORT_CI_ALERT_H
#define REPORT_CI_ALERT_H

#include "report/format.h"

enum {
    MOST_ALERTS = 1000, /* with the next, keeps every file within what its service accepts */
    ALERT_MESSAGE_BYTES = 4000,
    ALERT_TITLE_CHARACTERS = 240
};

struct alerts {
    ARRAY(const struct finding *) findings;
};

/* The first MOST_ALERTS findings that are neither resolved nor accepted. */
struct alerts alerts_pending(struct arena *arena, const struct results *results);

/* The path from the repository's top, or NULL if the file does not lie there. */
const char *alert_path(const char *file);

/* Where the reader should look first. Its file is NULL if there is no such place. */
struct evidence alert_place(const struct finding *finding);

/* The same, for a format that needs a file and a line whatever the finding has. */
struct evidence alert_anchor(const struct finding *finding);

/* One printable line, which says so if the finding is only suspected. */
const char *alert_title(struct arena *arena, const struct finding *finding);

/* The title and the diagnosis in printable lines, cut to ALERT_MESSAGE_BYTES. */
const char *alert_message(struct arena *arena, const struct finding *finding);

/* The text with a space after the first character of each `sequence`, which disarms it. */
const char *alert_without(struct arena *arena, const char *text, const char *sequence);

#endif
