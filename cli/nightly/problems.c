#include "cli/nightly/problems.h"

#include "base/path.h"
#include "base/text.h"
#include "cli/commands.h"

/* Tomorrow's log has another date in its name and the same flaw in another line. */
static const char *without_digits(struct arena *arena, const char *text)
{
    struct buf kept = { 0 };

    for (const char *c = text; *c; c++) {
        if (!is_digit(*c))
            buf_putc(&kept, *c);
    }
    return buf_finish(&kept, arena);
}

static void add_file(struct watch *watch, const struct ingested_file *file)
{
    struct arena *arena = watch->arena;
    const struct file_record *record = &file->record;
    const char *label = text_or(record->label, file->shown);
    /* A whole file that is lost is told by itself. */
    const char *place =
        record->outcome == FILE_FAILED ? label : without_digits(arena, path_folder(arena, label));

    for (size_t i = 0; i < record->notes.count; i++) {
        const struct file_note *note = &record->notes.items[i];

        if (!note->is_warning)
            continue;
        const char *key =
            arena_printf(arena, "%s\n%s", place, without_digits(arena, note->message));

        watch_add_problem(watch, key, importing_note_text(arena, file, note));
    }
}

void problems_add_import(struct watch *watch, const struct ingest_summary *summary)
{
    struct arena *arena = watch->arena;

    for (size_t i = 0; i < summary->files.count; i++) {
        if (importing_warns_of(&summary->files.items[i]))
            add_file(watch, &summary->files.items[i]);
    }
    for (size_t i = 0; i < summary->history_problems.count; i++) {
        const char *text = summary->history_problems.items[i];

        watch_add_problem(watch, without_digits(arena, text), text);
    }
}
