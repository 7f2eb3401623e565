/* Reads amounts, one a line, and prints the first index of each new level, one a line. */
#include <math.h>

#include "analyze/stats/stats.h"

int main(void)
{
    struct arena arena = { 0 };
    ARRAY(double) values = { 0 };
    char line[64];

    while (fgets(line, sizeof line, stdin)) {
        char *rest = NULL;
        const double value = strtod(line, &rest);

        if (rest == line || isnan(value)) {
            fprintf(stderr, "not a number: %s", line);
            arena_free(&arena);
            return EXIT_FAILURE;
        }
        *ARRAY_PUSH(&arena, &values) = value;
    }
    const struct changes changes =
        changes_find(&arena, values.items, values.count, SERIES_AMOUNTS, FINDING_ALPHA);

    for (size_t i = 0; i < changes.count; i++) {
        printf("%zu\n", changes.items[i].start);
        if (changes.items[i].end < changes.items[i].to)
            printf("%zu\n", changes.items[i].end);
    }
    arena_free(&arena);
    return EXIT_SUCCESS;
}
