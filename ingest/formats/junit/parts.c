#include "ingest/formats/junit/shared.h"

#include "base/path.h"
#include "base/text.h"
#include "ingest/formats/junit/run.h"

#define LONGEST_PAUSE_MS MINUTE_MS
#define LONGEST_PAUSE_NS (LONGEST_PAUSE_MS * 1000000)

bool junit_is_part_name(const char *path)
{
    return path && text_starts_with(path_base(path), "TEST-") && strstr(path_base(path), ".xml");
}

void junit_add_broken_part(struct junit_shared *shared, struct file_record *record,
                           int64_t mtime_ns)
{
    *ARRAY_PUSH(&shared->arena, &shared->broken_parts) = (struct junit_part){
        .record = record,
        .folder = path_folder(&shared->arena, record->path),
        .mtime_ns = mtime_ns,
    };
}

/* Not 0 for parts that cannot be of one run, whenever they were written. */
static int compare_settings(const struct junit_part *a, const struct junit_part *b)
{
    int order = strcmp(a->folder, b->folder);

    if (order == 0)
        order = text_compare(a->context.commit, b->context.commit);
    return order ? order : text_compare(a->context.scope, b->context.scope);
}

static int compare_parts(const void *left, const void *right)
{
    const struct junit_part *a = left;
    const struct junit_part *b = right;
    int order = compare_settings(a, b);

    if (order == 0)
        order = compare_integers(a->start_ms, b->start_ms);
    return order ? order : strcmp(a->record->path, b->record->path);
}

/* A run ends at a pause, or where a suite comes again. */
static size_t run_length(const struct junit_part *parts, size_t count)
{
    struct arena arena = { 0 };
    struct map suites = { 0 };
    int64_t end_ms = parts[0].end_ms;
    size_t length = 0;

    for (; length < count; length++) {
        const struct junit_part *part = &parts[length];

        if (compare_settings(parts, part) != 0 || part->start_ms > end_ms + LONGEST_PAUSE_MS ||
            !map_add(&arena, &suites, text_or(part->suite, "")))
            break;
        end_ms = larger(end_ms, part->end_ms);
    }
    arena_free(&arena);
    return length;
}

/* A runner that hung wrote its last file long after the others, so any later one counts. */
static const struct file_record *find_broken(const struct junit_shared *shared,
                                             const struct junit_part *parts, size_t count)
{
    const struct file_record *first = NULL;
    int64_t earliest_ns = UNKNOWN;

    for (size_t i = 0; i < count; i++)
        earliest_ns = smaller_known(earliest_ns, parts[i].mtime_ns);
    for (size_t i = 0; i < shared->broken_parts.count; i++) {
        const struct junit_part *broken = &shared->broken_parts.items[i];

        if (text_equal(broken->folder, parts->folder) &&
            broken->mtime_ns >= earliest_ns - LONGEST_PAUSE_NS &&
            (!first || strcmp(broken->record->path, first->path) < 0))
            first = broken->record;
    }
    return first;
}

/* Parts are read a second time, so that only one run is in memory at once. */
static int add_part(struct junit_report *whole, const char *path, struct arena *arena)
{
    struct junit_report part;
    struct input *input = NULL;
    struct error ignored;

    if (input_open(&input, path, &ignored) < 0)
        return -1;
    const int result = junit_report_read(&part, input, arena, &ignored);

    input_close(input);
    for (size_t i = 0; i < part.cases.count; i++)
        *ARRAY_PUSH(arena, &whole->cases) = part.cases.items[i];
    whole->start_ms = smaller_known(whole->start_ms, part.start_ms);
    whole->hash += part.hash; /* a sum, as the order of a copy's files may differ */
    return result;
}

static void mark_incomplete(struct file_record *record, struct arena *arena,
                            const struct file_record *broken)
{
    reading_reject(record, arena, FILE_FAILED, 0,
                   arena_printf(arena, "its test run is incomplete: '%s' cannot be read",
                                path_base(broken->path)));
}

static void put_run(const struct reading *reading, const struct junit_part *parts, size_t count,
                    struct arena *record_arena)
{
    struct arena arena = { 0 };
    struct junit_report whole = { .start_ms = UNKNOWN };
    struct import import = {
        .arena = &arena,
        .settings = &reading->settings->import,
        .provenance = parts->provenance,
        .record = parts->record,
        .record_arena = record_arena,
        .origins = reading->origins,
        .writer = reading->writer,
        .junit = reading->junit,
    };
    const struct file_record *broken = find_broken(reading->junit, parts, count);

    for (size_t i = 0; i < count && !broken; i++) {
        if (add_part(&whole, parts[i].record->path, &arena) < 0)
            broken = parts[i].record;
    }
    const char *id = broken ? NULL : run_put(&import, &whole, &parts->context);

    for (size_t i = 0; i < count; i++) {
        if (broken)
            mark_incomplete(parts[i].record, record_arena, broken);
        run_remember(parts[i].record, record_arena, id, &parts->context, parts[i].mtime_ns);
        writer_finish(reading->writer, &import.batch, true, parts[i].record);
    }
    arena_free(&arena);
}

void junit_join_parts(const struct reading *reading, struct arena *record_arena)
{
    struct junit_shared *shared = reading->junit;

    ARRAY_SORT(&shared->parts, compare_parts);
    for (size_t first = 0; first < shared->parts.count;) {
        const struct junit_part *parts = &shared->parts.items[first];
        const size_t length = run_length(parts, shared->parts.count - first);

        put_run(reading, parts, length, record_arena);
        first += length;
    }
}
