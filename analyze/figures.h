/* The key figures of the first screen, each against the previous period. */
#ifndef ANALYZE_FIGURES_H
#define ANALYZE_FIGURES_H

#include "analyze/place.h"
#include "model/results.h"
#include "model/settings.h"

enum direction {
    NEITHER_IS_BETTER,
    HIGHER_IS_BETTER,
    LOWER_IS_BETTER
};

struct figure_kind {
    const char *label;
    enum unit unit;   /* UNIT_SHARE makes it a rate; any other is a sum */
    const char *noun; /* of what is counted, for the line of detail; may be NULL */
    enum direction direction;
    int rank; /* only the five lowest are shown */
};

struct figure_sample {
    int64_t time_ms;
    bool is_dated;
    double amount;
    int64_t count;
    const char *project; /* NULL if it is not told apart */
};

struct figure {
    const struct figure_kind *kind;
    ARRAY(struct figure_sample) samples;
};

struct figures {
    struct figure **items;
    size_t count;
    size_t capacity;
};

struct figure *figures_add(struct arena *arena, struct figures *figures,
                           const struct figure_kind *kind);

/* Give it the facts of all times: it needs those before the window too. */
void figure_count(struct arena *arena, struct figure *figure, const struct place *place,
                  double amount);
void figure_count_many(struct arena *arena, struct figure *figure, struct figure_sample sample);

/* Those that the project's samples are enough for. */
struct key_figures figures_of_project(struct arena *arena, const struct figures *figures,
                                      const struct settings *settings, const char *project);

/* Sets the results' figures, over all projects. */
void figures_publish(struct figures *figures, const struct settings *settings,
                     struct results *results);

#endif
