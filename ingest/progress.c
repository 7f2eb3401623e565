/* Resuming a file that has only grown. */
#include "base/hash.h"
#include "ingest/import.h"

enum {
    LEAST_BYTES_SKIPPED = 64 * 1024
};

struct bookmark import_bookmark(const struct import *import)
{
    return (struct bookmark){ input_position(import->source->input), import->record->facts,
                              import->record->warnings };
}

bool import_is_worth_resuming(struct bookmark bookmark)
{
    return bookmark.position.offset >= LEAST_BYTES_SKIPPED;
}

/* Of the file up to the offset, and of the options that it was read with. */
static int64_t fingerprint(const struct import *import, int64_t offset)
{
    const int64_t content = input_fingerprint(import->source->input, offset, import->may_be_edited);

    return (int64_t)hash_integer(import->options_hash, content);
}

void import_save_progress(struct import *import, struct bookmark bookmark, json_t *state)
{
    json_t *progress = json_pack("{s:o}", "state", state);

    member_set_integer(progress, "offset", bookmark.position.offset);
    member_set_integer(progress, "lines", bookmark.position.lines);
    member_set_integer(progress, "facts", bookmark.facts);
    member_set_integer(progress, "warnings", bookmark.warnings);
    member_set_integer(progress, "size", input_file_size(import->source->input));
    member_set_integer(progress, "fingerprint", fingerprint(import, bookmark.position.offset));
    import->record->progress = value_canonical(import->record_arena, progress);
    json_decref(progress);
}

static void keep_earlier_notes(struct import *import, const json_t *progress)
{
    const struct file_record *previous = import->previous;
    struct file_record *record = import->record;

    record->facts = member_integer(progress, "facts");
    record->warnings = member_integer(progress, "warnings");
    record->progress = previous->progress;
    record->is_undated = previous->is_undated;
    for (size_t i = 0; i < previous->notes.count; i++) {
        if (previous->notes.items[i].line <= member_integer(progress, "lines"))
            *ARRAY_PUSH(import->record_arena, &record->notes) = previous->notes.items[i];
    }
}

json_t *import_resume(struct import *import)
{
    if (!import->previous || !import->previous->progress)
        return NULL;
    struct input *input = import->source->input;
    json_t *progress = json_loads(import->previous->progress, 0, NULL);
    const struct input_position position = { member_integer(progress, "offset"),
                                             member_integer(progress, "lines") };
    json_t *state = NULL;

    /* A file that changed without growing was rewritten. */
    if (progress && input_file_size(input) > member_integer(progress, "size") &&
        fingerprint(import, position.offset) == member_integer(progress, "fingerprint") &&
        input_seek(input, position)) {
        keep_earlier_notes(import, progress);
        state = json_incref(member(progress, "state"));
    }
    json_decref(progress);
    return state;
}
