#include "ingest/git/checkpoints.h"

#include "base/bounds.h"
#include "base/hash.h"
#include "base/phrase.h"
#include "base/text.h"
#include "ingest/git/copies.h"

/* A copy that is the start of the text that is being read, or all of it. */
struct holder {
    const struct copy *copy;
    int64_t lines; /* INT64_MAX for all of it */
};

struct session {
    const struct branch *head;
    struct ingest_summary *summary;
    const struct copy *copies; /* the longest first */
    size_t count;
    int64_t signature;
    struct arena arena;
    bool *is_covered; /* for each copy: what it holds has been read */
    ARRAY(struct holder) holders;
};

/* Chunks are cut between lines, and may have lost the line end there. */
static void add_chunk(struct buf *text, const char *bytes, size_t size)
{
    if (text->length > 0 && size > 0 && text->data[text->length - 1] == '}' && *bytes == '{')
        buf_putc(text, '\n');
    buf_add(text, bytes, size);
}

static int load_text(git_repository *git, const struct copy *copy, struct buf *text,
                     struct error *err)
{
    if (copy->size > (size_t)BOUND_TEXT_MB * MEBIBYTE)
        return error_set(err, "more than %d MB in one transcript", BOUND_TEXT_MB);
    buf_reserve(text, copy->size + copy->chunks.count);
    for (size_t i = 0; i < copy->chunks.count; i++) {
        git_blob *blob = NULL;

        if (git_blob_lookup(&blob, git, &copy->chunks.items[i].id) < 0)
            return repo_error(err, "cannot read the transcript");
        add_chunk(text, git_blob_rawcontent(blob), (size_t)git_blob_rawsize(blob));
        git_blob_free(blob);
    }
    return 0;
}

/* How much of the text's start the copy is, or 0. Its blobs' ids tell, so it is not unpacked. */
static size_t shared_length(const struct copy *copy, const struct buf *text)
{
    size_t length = 0;

    for (size_t i = 0; i < copy->chunks.count; i++) {
        const struct copy_chunk *chunk = &copy->chunks.items[i];
        git_oid id;

        if (length > 0 && text_starts_with(text->data + length - 1, "}\n{"))
            length++;
        if (chunk->size > text->length - length ||
            git_odb_hash(&id, text->data + length, chunk->size, GIT_OBJECT_BLOB) < 0 ||
            !git_oid_equal(&id, &chunk->id))
            return 0;
        length += chunk->size;
    }
    return length;
}

/* The last of them may lack its line end. */
static int64_t whole_lines(const struct buf *text, size_t length)
{
    const char *end = text->data + length;
    int64_t lines = end[-1] != '\n' && *end == '\n';

    if (length == text->length)
        return INT64_MAX;
    for (const char *at = text->data; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        lines++;
    return lines;
}

static int oldest_first(const void *left, const void *right)
{
    const struct holder *a = left;
    const struct holder *b = right;
    const int64_t a_ms = known_or(a->copy->time_ms, INT64_MAX);
    const int64_t b_ms = known_or(b->copy->time_ms, INT64_MAX);

    if (a_ms != b_ms)
        return a_ms < b_ms ? -1 : 1;
    if (a->lines != b->lines)
        return a->lines < b->lines ? -1 : 1;
    return strcmp(a->copy->checkpoint, b->copy->checkpoint);
}

static void find_holders(struct session *session, size_t index, const struct buf *text)
{
    session->holders.count = 0;
    for (size_t i = index; i < session->count; i++) {
        const struct copy *copy = &session->copies[i];

        if (session->is_covered[i])
            continue;
        const size_t length = i == index ? text->length : shared_length(copy, text);

        if (length > 0)
            *ARRAY_PUSH(&session->arena, &session->holders) =
                (struct holder){ copy, whole_lines(text, length) };
    }
    ARRAY_SORT(&session->holders, oldest_first);
}

/* The folder that the agent worked in may be another project's on this machine. */
static void claim(void *context, struct fact *fact)
{
    struct session *session = context;
    const struct holder *first = session->holders.items;
    const int64_t line = known_or(fact_integer(fact, "source_line"), INT64_MAX);

    fact_set_text(fact, "project", session->head->origin->project);
    if (!text_equal(fact->type->name, "request"))
        return;
    while (first->lines < line)
        first++;
    fact_set_list(fact, "checkpoints", &session->arena,
                  json_pack("[o]", value_from_text(first->copy->checkpoint)));
}

static void read_text(struct session *session, const struct copy *copy, const struct buf *text,
                      struct file_record *record)
{
    const struct provenance provenance = { session->head->origin, copy->time_ms, "commit" };
    struct version version = { .amend = claim, .context = session };
    struct reading reading = *session->head->reading;

    reading.version = &version;
    reading_version(&reading, &provenance, text->data, text->length, record,
                    &session->summary->arena);
    arena_free(&version.arena);
}

static void read_copy(struct session *session, size_t index, struct file_record *record)
{
    const struct copy *copy = &session->copies[index];
    struct buf text = { 0 };
    struct error err;

    if (load_text(session->head->origin->repo->git, copy, &text, &err) < 0) {
        reading_reject(record, &session->summary->arena, FILE_FAILED, 0, err.message);
    } else {
        find_holders(session, index, &text);
        read_text(session, copy, &text, record);
        for (size_t i = 0; record->outcome != FILE_FAILED && i < session->holders.count; i++)
            session->is_covered[session->holders.items[i].copy - session->copies] = true;
    }
    record->project = session->head->origin->project;
    buf_free(&text);
}

/* No file has this path. It stays the same while the session grows. */
static const char *record_path(const struct session *session, size_t index)
{
    return arena_printf(&session->summary->arena, "%sentire/%s/%zu",
                        git_repository_commondir(session->head->origin->repo->git),
                        session->copies->session, index);
}

static void list_file(struct ingest_summary *summary, const struct file_record *record,
                      bool is_unchanged)
{
    *ARRAY_PUSH(&summary->arena, &summary->files) =
        (struct ingested_file){ record->label, FOUND_IN_USUAL_PLACE, is_unchanged, *record };
}

static void put_checkpoint(const struct branch *head, const struct copy *copy)
{
    struct fact fact = fact_new("checkpoint", copy->checkpoint);

    fact_set_integer(&fact, "time", copy->time_ms);
    fact_set_text(&fact, "time_basis", is_known(copy->time_ms) ? "recorded" : NULL);
    fact_set_text(&fact, "source_file", copy->label);
    fact_observe(&fact, known_or(copy->time_ms, 0));
    branch_put(head, &fact);
}

/* The longest copy's record is saved last, as its signature stands for the whole session. */
static void read_session(struct session *session)
{
    struct arena *arena = &session->summary->arena;
    ARRAY(struct file_record) records = { 0 };

    session->is_covered = arena_array(&session->arena, session->count, sizeof(bool));
    for (size_t i = 0; i < session->count; i++) {
        put_checkpoint(session->head, &session->copies[i]);
        if (session->is_covered[i])
            continue;
        struct file_record record = { record_path(session, records.count), session->copies[i].label,
                                      .signature = session->signature };

        read_copy(session, i, &record);
        list_file(session->summary, &record, false);
        *ARRAY_PUSH(arena, &records) = record;
    }
    for (size_t i = records.count; i-- > 0;)
        writer_finish(session->head->reading->writer, &(struct batch){ 0 }, true,
                      &records.items[i]);
}

static int64_t sign(const struct session *session)
{
    uint64_t hash = reading_options_hash(session->head->reading, session->head->origin);

    for (size_t i = 0; i < session->count; i++) {
        const struct copy *copy = &session->copies[i];

        hash = hash_text(hash, copy->checkpoint);
        for (size_t j = 0; j < copy->chunks.count; j++)
            hash = hash_text(hash, git_oid_tostr_s(&copy->chunks.items[j].id));
    }
    return (int64_t)hash;
}

static int import_session(struct session *session, struct error *err)
{
    struct file_records previous = { 0 };

    if (files_load(session->head->reading->writer->db, &session->summary->arena,
                   record_path(session, 0), &previous, err) < 0)
        return -1;
    session->signature = sign(session);
    if (previous.count > 0 && previous.items->signature == session->signature)
        list_file(session->summary, previous.items, true);
    else
        read_session(session);
    arena_free(&session->arena);
    return 0;
}

int checkpoints_import(const struct branch *head, struct ingest_summary *summary, struct error *err)
{
    struct arena *arena = &summary->arena;
    const struct copies copies = copies_find(head->origin->repo, arena);

    for (size_t i = 0; i < copies.present.count && !head->reading->writer->has_failed;) {
        struct session session = { head, summary, &copies.present.items[i] };

        for (; i < copies.present.count &&
               text_equal(copies.present.items[i].session, session.copies->session);
             i++)
            session.count++;
        if (import_session(&session, err) < 0)
            return -1;
    }
    if (copies.missing > 0)
        strings_add(arena, &summary->history_problems,
                    arena_printf(arena, "skipped %s that this clone of '%s' lacks",
                                 phrase_count(arena, copies.missing, "checkpoint transcript"),
                                 head->origin->project));
    return copies.present.count > 0;
}
