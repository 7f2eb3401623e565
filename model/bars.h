/* A chart of bars that are all made of the same parts. */
#ifndef MODEL_BARS_H
#define MODEL_BARS_H

#include "model/section.h"

struct bar_part {
    const char *name; /* NULL ends a list */
    enum tone tone;
};

struct chart *bars_new(struct arena *arena, struct section *section, const char *title,
                       enum unit unit, const struct bar_part *parts);

/* Takes an amount for each part, and draws those above 0. */
void bars_add(struct arena *arena, struct chart *chart, const char *name, const char *value_text,
              const int64_t *amounts);

#endif
