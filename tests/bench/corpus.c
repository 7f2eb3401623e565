#include "corpus.h"

#include "base/file.h"

static _Noreturn void fail(const char *what)
{
    perror(what);
    exit(EXIT_FAILURE);
}

FILE *corpus_open(struct corpus *corpus, const char *path)
{
    struct arena arena = { 0 };
    struct error err = { 0 };
    const char *whole = arena_printf(&arena, "%s/%s", corpus->folder, path);
    const char *folder = arena_strndup(&arena, whole, (size_t)(strrchr(whole, '/') - whole));

    if (folder_create(folder, &err) < 0)
        fail(folder);
    FILE *file = fopen(whole, "w");

    if (!file)
        fail(whole);
    arena_free(&arena);
    return file;
}

void corpus_close(FILE *file)
{
    if (fclose(file) != 0)
        fail("cannot write a transcript");
}

void corpus_write_line(struct corpus *corpus, FILE *file)
{
    struct buf *line = &corpus->line;

    buf_putc(line, '\n');
    for (char *c = strchr(line->data, '\''); c; c = strchr(c + 1, '\''))
        *c = '"';
    if (fwrite(line->data, 1, line->length, file) != line->length)
        fail("cannot write a transcript");
    corpus->totals.lines++;
    corpus->totals.bytes += (int64_t)line->length;
    buf_truncate(line, 0);
}
