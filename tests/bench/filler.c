#include "filler.h"

enum {
    FILLER_BYTES = 4 * 1000 * 1000,
    MARGIN_BYTES = 200 /* room to move both ends of a cut to the next space */
};

static const char *const words[] = {
    "the",   "return", "value",  "if",     "const",  "request", "self",   "error",
    "index", "for",    "buffer", "config", "result", "and",     "parser", "test",
    "queue", "of",     "import", "client", "cache",  "handler", "item",   "session",
};

static const char *const punctuation[] = { "(", ");", " {", " }", "[0]", ",", ":", " =", "." };

/*
 * What slows a scanner down, with its count in 10,000 bytes of the long strings of public
 * Claude Code transcripts (versions 1.0 to 2.1).
 */
static const struct obstacle {
    const char *text;
    size_t count;
} obstacles[] = {
    { "\\'", 116 },      /* an escaped quote */
    { "\\n   ", 229 },   /* a newline, and some indentation */
    { "\\t", 22 },       /* a tab */
    { "\\\\", 6 },       /* a backslash */
    { "\u2192", 66 },    /* with the next two, 226 bytes outside ASCII */
    { "\u00e9", 8 },     /* two bytes long */
    { "\U0001F680", 3 }, /* four bytes long */
};

static void add_word(struct corpus *corpus)
{
    struct random *random = &corpus->random;
    struct buf *filler = &corpus->filler;

    buf_putc(filler, ' ');
    buf_puts(filler, *RANDOM_ITEM(random, words));
    if (random_chance(random, 30))
        buf_puts(filler, *RANDOM_ITEM(random, punctuation));
}

void filler_prepare(struct corpus *corpus)
{
    struct buf *filler = &corpus->filler;
    size_t counted = 0;

    while (filler->length < FILLER_BYTES) {
        add_word(corpus);

        /* Each byte since the last round, of obstacles too, is one chance for each obstacle. */
        const size_t chances = filler->length - counted;

        counted = filler->length;
        for (size_t i = 0; i < COUNT_OF(obstacles); i++) {
            if (random_below(&corpus->random, 10000) < obstacles[i].count * chances)
                buf_puts(filler, obstacles[i].text);
        }
    }
}

const char *filler_text(struct corpus *corpus, struct arena *arena, size_t bytes)
{
    const size_t offset = random_below(&corpus->random, FILLER_BYTES - MARGIN_BYTES - bytes);

    /* Cutting at spaces never splits an escape or a character. */
    const char *start = strchr(corpus->filler.data + offset, ' ') + 1;
    const char *end = strchr(start + bytes, ' ');

    return arena_strndup(arena, start, (size_t)(end - start));
}

const char *filler_phrase(struct corpus *corpus, struct arena *arena)
{
    return filler_text(corpus, arena, 2 + random_below(&corpus->random, 36));
}

const char *filler_path(struct corpus *corpus, struct arena *arena)
{
    const char *folder = *RANDOM_ITEM(&corpus->random, words);
    const char *name = *RANDOM_ITEM(&corpus->random, words);

    return arena_printf(arena, "%s/src/%s/%s.py", corpus->cwd, folder, name);
}
