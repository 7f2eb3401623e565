#include "analyze/context/instructions/document.h"

#include "base/fence.h"
#include "base/text.h"

/* Punctuation after a path belongs to the sentence. */
static void add_import(struct arena *arena, struct strings *imports, const char *path)
{
    size_t length = strcspn(path, " \t\r\n`#");

    while (length > 0 && strchr(".,;:!?)*", path[length - 1]))
        length--;
    if (length > 0)
        strings_add_once(arena, imports, arena_strndup(arena, path, length));
}

static void find_imports(struct arena *arena, struct strings *imports, const char *line,
                         size_t length)
{
    bool is_code = false;

    for (size_t i = 0; i < length; i++) {
        if (line[i] == '`')
            is_code = !is_code;
        else if (line[i] == '@' && !is_code && (i == 0 || is_space(line[i - 1])))
            add_import(arena, imports, line + i + 1);
    }
}

static bool names_paths(const char *text)
{
    const char *end = text_starts_with(text, "---") ? strstr(text, "\n---") : NULL;
    const char *paths = end ? strstr(text, "\npaths:") : NULL;

    return paths && paths < end;
}

struct instruction_text instruction_text_read(struct arena *arena, const char *text)
{
    struct instruction_text read = { .bytes = (int64_t)strlen(text),
                                     .is_conditional = names_paths(text) };
    struct fence fence = { 0 };

    for (const char *line = text; *line; read.lines++) {
        const size_t length = strcspn(line, "\n");

        if (!fence_covers(&fence, line))
            find_imports(arena, &read.imports, line, length);
        line += length + (line[length] == '\n');
    }
    return read;
}
