/* Writes invented Claude Code transcripts for the benchmark, and prints their true totals. */
#include <ctype.h>

#include "conversation.h"
#include "filler.h"

enum {
    SEED = 1,
    MEGABYTE = 1000 * 1000,
    MOST_MEGABYTES = 1000 * 1000
};

static int usage_error(const char *message)
{
    fprintf(stderr, "%s\nusage: transcripts FOLDER MEGABYTES CWD [--one-file]\n", message);
    return 2;
}

/* Claude Code names a project's folder after its working directory. */
static const char *project_folder(struct arena *arena, const char *root, const char *cwd)
{
    char *name = arena_strdup(arena, cwd);

    for (char *c = name; *c; c++) {
        if (!isalnum((unsigned char)*c))
            *c = '-';
    }
    return arena_printf(arena, "%s/projects/%s", root, name);
}

/* Escapes for JSON in a way that leaves no apostrophe. */
static const char *escaped(struct arena *arena, const char *text)
{
    struct buf json = { 0 };

    for (const char *c = text; *c; c++) {
        if (strchr("'\"\\", *c) || iscntrl((unsigned char)*c))
            buf_printf(&json, "\\u%04x", (unsigned)*c);
        else
            buf_putc(&json, *c);
    }
    return buf_finish(&json, arena);
}

static void print_totals(const struct totals *totals)
{
    printf("{\"files\":%" PRId64 ",\"lines\":%" PRId64 ",\"bytes\":%" PRId64 ",", totals->files,
           totals->lines, totals->bytes);
    printf("\"requests\":%" PRId64 ",\"tool_calls\":%" PRId64 ",", totals->requests,
           totals->tool_calls);
    printf("\"input_tokens\":%" PRId64 ",\"cache_creation_tokens\":%" PRId64 ",",
           totals->usage.input, totals->usage.cache_creation);
    printf("\"cache_read_tokens\":%" PRId64 ",\"output_tokens\":%" PRId64 "}\n",
           totals->usage.cache_read, totals->usage.output);
}

int main(int argc, char **argv)
{
    const bool is_one_file = argc == 5 && strcmp(argv[4], "--one-file") == 0;

    if (argc != 4 && !is_one_file)
        return usage_error("wrong arguments");
    char *rest = NULL;
    const int64_t megabytes = strtoll(argv[2], &rest, 10);

    if (*rest || megabytes < 1 || megabytes > MOST_MEGABYTES)
        return usage_error("MEGABYTES must be a whole number from 1 to a million");
    struct arena arena = { 0 };
    struct corpus corpus = {
        .folder = project_folder(&arena, argv[1], argv[3]),
        .cwd = escaped(&arena, argv[3]),
        .is_one_file = is_one_file,
        .random = { SEED },
    };

    filler_prepare(&corpus);
    conversations_write(&corpus, megabytes * MEGABYTE);
    print_totals(&corpus.totals);
    buf_free(&corpus.filler);
    buf_free(&corpus.line);
    arena_free(&arena);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
