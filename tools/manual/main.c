/* Copies a template to standard output, and fills in each line that is only a @PLACEHOLDER@. */
#include "base/text.h"
#include "manual.h"

struct placeholder {
    const char *name;
    void (*print)(struct arena *arena);
};

static const struct placeholder placeholders[] = {
    { "@MAN_TITLE@", man_title },         { "@MAN_COMMANDS@", man_commands },
    { "@MAN_OPTIONS@", man_options },     { "@MAN_ANALYZERS@", man_analyzers },
    { "@MAN_FORMATS@", man_formats },     { "@MAN_FACT_TYPES@", man_fact_types },
    { "@MAN_CONFIG@", man_config },       { "@MAN_CONFIG_KEYS@", man_config_keys },
    { "@BASH_COMMANDS@", bash_commands }, { "@BASH_OPTIONS@", bash_options },
    { "@BASH_VALUES@", bash_values },     { "@BASH_OPERANDS@", bash_operands },
};

static int fill_line(struct arena *arena, const char *line)
{
    const char *name = text_trim(arena, line);

    if (name[0] != '@') {
        fputs(line, stdout);
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(placeholders); i++) {
        if (text_equal(placeholders[i].name, name)) {
            placeholders[i].print(arena);
            return 0;
        }
    }
    fprintf(stderr, "manual: unknown placeholder '%s'\n", name);
    return -1;
}

int main(void)
{
    struct arena arena = { 0 };
    char *line = NULL;
    size_t capacity = 0;
    int result = 0;

    while (result == 0 && getline(&line, &capacity, stdin) > 0)
        result = fill_line(&arena, line);
    free(line);
    arena_free(&arena);
    return result == 0 && fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
