/*
 * The transcripts that Entire keeps in git. Each checkpoint repeats its session so far, so only
 * the longest copy is read, and any other that is not the start of one that was.
 */
#include <fnmatch.h>

#include "base/bounds.h"
#include "base/hash.h"
#include "base/phrase.h"
#include "ingest/git/search.h"

#define REF_FOLDER "/entire/checkpoints/"

enum {
    SHARD_LENGTH = 2,
    SHORTEST_ID = 12,
    MOST_DEPTH = 4 /* a shard, a checkpoint, "tasks" and a tool call */
};

struct chunk {
    git_oid id;
    size_t size;
};

/* A session as far as it had got at one checkpoint. */
struct copy {
    const char *checkpoint;
    const char *session;
    const char *label; /* "ref:path", as `git show` takes it */
    int64_t time_ms;   /* may be UNKNOWN */
    ARRAY(struct chunk) chunks;
    size_t size;
    int64_t lines;   /* that it holds of the text that is being read; INT64_MAX for all */
    bool is_covered; /* what it holds has been read */
};

struct listing {
    git_repository *git;
    git_odb *objects;
    struct arena *arena;
    struct map seen; /* a local ref and its remote one are mostly the same */
    ARRAY(struct copy) copies;
    int64_t missing; /* the clone lacks a blob or a tree of them */
};

struct folder {
    const char *label; /* ends with ':' or '/' */
    const char *checkpoint;
    int depth; /* on the branch, whose first two levels spell the checkpoint's id */
};

void checkpoints_read_metadata(struct arena *arena, const char *text, size_t length,
                               const char **session, int64_t *time_ms)
{
    struct document document = { 0 };
    struct error ignored;

    if (document_from_json(&document, arena_strndup(&document.arena, text, length), length,
                           &ignored) == 0) {
        *session = arena_strdup(arena, text_or(member_text(document.root, "session_id"), *session));
        *time_ms = member_time(document.root, "created_at", ZONE_UTC);
    }
    document_free(&document);
}

/* A long transcript goes on in NAME.001, NAME.002 and so on. */
static void add_copy(struct listing *listing, const git_tree *tree, struct folder folder,
                     const char *name)
{
    struct arena *arena = listing->arena;
    const char *label = arena_printf(arena, "%s%s", folder.label, name);
    const bool is_subagent = text_starts_with(name, "agent-");
    struct copy copy = { folder.checkpoint, is_subagent ? arena_strdup(arena, name) : label, label,
                         UNKNOWN };

    for (const git_tree_entry *entry = git_tree_entry_byname(tree, name); entry;) {
        struct chunk *chunk = ARRAY_PUSH(arena, &copy.chunks);
        git_object_t type = GIT_OBJECT_INVALID;

        chunk->id = *git_tree_entry_id(entry);
        if (git_odb_read_header(&chunk->size, &type, listing->objects, &chunk->id) < 0) {
            listing->missing++;
            return;
        }
        copy.size += chunk->size;
        entry =
            git_tree_entry_byname(tree, arena_printf(arena, "%s.%03zu", name, copy.chunks.count));
    }
    const git_tree_entry *entry = is_subagent ? NULL : git_tree_entry_byname(tree, "metadata.json");
    git_blob *metadata = entry ? repo_blob(listing->git, git_tree_entry_id(entry)) : NULL;

    if (metadata)
        checkpoints_read_metadata(arena, git_blob_rawcontent(metadata),
                                  (size_t)git_blob_rawsize(metadata), &copy.session, &copy.time_ms);
    git_blob_free(metadata);
    if (copy.size > 0)
        *ARRAY_PUSH(arena, &listing->copies) = copy;
}

/* The branch may also hold a stray copy of the work tree. */
static bool may_enter(struct folder folder, const char *name)
{
    return folder.depth == 0 ? strlen(name) == SHARD_LENGTH : folder.depth < MOST_DEPTH;
}

static struct folder enter(struct arena *arena, struct folder folder, const char *name)
{
    folder.label = arena_printf(arena, "%s%s/", folder.label, name);
    if (folder.depth++ < 2)
        folder.checkpoint = arena_printf(arena, "%s%s", folder.checkpoint, name);
    return folder;
}

static void list_folder(struct listing *listing, const git_oid *id, struct folder folder)
{
    struct arena *arena = listing->arena;
    git_tree *tree = NULL;

    if (!map_add(arena, &listing->seen,
                 arena_printf(arena, "%s %s", folder.checkpoint, git_oid_tostr_s(id))))
        return;
    if (git_tree_lookup(&tree, listing->git, id) < 0) {
        listing->missing++;
        return;
    }
    for (size_t i = 0; i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
        const char *name = git_tree_entry_name(entry);
        const git_object_t type = git_tree_entry_type(entry);
        const bool is_transcript =
            text_equal(name, "full.jsonl") || fnmatch("agent-*.jsonl", name, 0) == 0;

        if (type == GIT_OBJECT_TREE && may_enter(folder, name))
            list_folder(listing, git_tree_entry_id(entry), enter(arena, folder, name));
        else if (type == GIT_OBJECT_BLOB && is_transcript && folder.depth >= 2)
            add_copy(listing, tree, folder, name);
    }
    git_tree_free(tree);
}

/* The ref is the branch of all checkpoints, "v1", or one checkpoint's own, "SHARD/ID". */
static void list_ref(struct listing *listing, const char *name)
{
    const char *rest = strstr(name, REF_FOLDER) + strlen(REF_FOLDER);
    const char *id = path_base(rest);
    const bool is_own = id == rest + SHARD_LENGTH + 1 && strlen(id) >= SHORTEST_ID;
    git_reference *ref = NULL;
    git_object *commit = NULL;

    if ((is_own || text_equal(rest, "v1")) && git_reference_lookup(&ref, listing->git, name) == 0 &&
        git_reference_peel(&commit, ref, GIT_OBJECT_COMMIT) == 0) {
        const char *label = arena_printf(listing->arena, "%s:", git_reference_shorthand(ref));

        list_folder(listing, git_commit_tree_id((git_commit *)commit),
                    is_own ? (struct folder){ label, id, 2 } : (struct folder){ label, "", 0 });
    }
    git_object_free(commit);
    git_reference_free(ref);
}

static int by_session_and_size(const void *left, const void *right)
{
    const struct copy *a = left;
    const struct copy *b = right;

    if (!text_equal(a->session, b->session))
        return strcmp(a->session, b->session);
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return strcmp(a->label, b->label);
}

struct session {
    struct search *search;
    struct copy *copies; /* the longest first */
    size_t count;
    struct arena arena;
    ARRAY(struct copy *) holders; /* those that are the start of the text that is being read */
};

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
        const char *bytes = git_blob_rawcontent(blob);
        const size_t size = (size_t)git_blob_rawsize(blob);

        /* Chunks are cut between lines, and may have lost the line end there. */
        if (text->length > 0 && size > 0 && text->data[text->length - 1] == '}' && *bytes == '{')
            buf_putc(text, '\n');
        buf_add(text, bytes, size);
        git_blob_free(blob);
    }
    return 0;
}

/* How much of the text's start the copy is, or 0. Its blobs' ids tell, so it is not unpacked. */
static size_t shared_length(const struct copy *copy, const struct buf *text)
{
    size_t length = 0;

    for (size_t i = 0; i < copy->chunks.count; i++) {
        const struct chunk *chunk = &copy->chunks.items[i];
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
    const struct copy *a = *(struct copy *const *)left;
    const struct copy *b = *(struct copy *const *)right;

    if (a->time_ms != b->time_ms)
        return compare_integers(known_or(a->time_ms, INT64_MAX), known_or(b->time_ms, INT64_MAX));
    if (a->lines != b->lines)
        return compare_integers(a->lines, b->lines);
    return strcmp(a->checkpoint, b->checkpoint);
}

static void find_holders(struct session *session, struct copy *read, const struct buf *text)
{
    session->holders.count = 0;
    for (struct copy *copy = read; copy < session->copies + session->count; copy++) {
        if (copy->is_covered)
            continue;
        const size_t length = copy == read ? text->length : shared_length(copy, text);

        if (length > 0) {
            copy->lines = whole_lines(text, length);
            *ARRAY_PUSH(&session->arena, &session->holders) = copy;
        }
    }
    ARRAY_SORT(&session->holders, oldest_first);
}

/* The folder that the agent worked in may be another project's on this machine. */
static void claim(void *context, struct fact *fact)
{
    struct session *session = context;
    struct copy *const *first = session->holders.items;
    const int64_t line = known_or(fact_integer(fact, "source_line"), INT64_MAX);

    fact_set_text(fact, "project", session->search->origin->project);
    if (!text_equal(fact->type->name, "request"))
        return;
    while ((*first)->lines < line)
        first++;
    fact_set_list(fact, "checkpoints", &session->arena,
                  json_pack("[o]", value_from_text((*first)->checkpoint)));
}

static void read_copy(struct session *session, struct copy *copy, struct file_record *record)
{
    const struct search *search = session->search;
    const struct provenance provenance = { search->origin, copy->time_ms, "commit" };
    struct version version = { .amend = claim, .context = session };
    struct reading reading = *search->reading;
    struct buf text = { 0 };
    struct error err;

    reading.version = &version;
    if (load_text(search->repo->git, copy, &text, &err) < 0) {
        reading_reject(record, search->arena, FILE_FAILED, 0, err.message);
    } else {
        find_holders(session, copy, &text);
        reading_version(&reading, &provenance, text.data, text.length, record, search->arena);
        for (size_t i = 0; record->outcome != FILE_FAILED && i < session->holders.count; i++)
            session->holders.items[i]->is_covered = true;
    }
    record->project = search->origin->project;
    arena_free(&version.arena);
    buf_free(&text);
}

/* No file has this path. It stays the same while the session grows. */
static const char *record_path(const struct session *session, size_t index)
{
    return arena_printf(session->search->arena, "%sentire/%s/%zu",
                        git_repository_commondir(session->search->repo->git),
                        session->copies->session, index);
}

static void list_file(struct ingest_summary *summary, const struct file_record *record,
                      bool is_unchanged)
{
    *ARRAY_PUSH(&summary->arena, &summary->files) =
        (struct ingested_file){ record->label, FOUND_IN_USUAL_PLACE, is_unchanged, *record };
}

/* The longest copy's record is saved last, as its signature stands for the whole session. */
static void read_session(struct session *session, int64_t signature)
{
    struct search *search = session->search;
    ARRAY(struct file_record) records = { 0 };

    for (struct copy *copy = session->copies; copy < session->copies + session->count; copy++) {
        struct fact fact = fact_new("checkpoint", copy->checkpoint);

        fact_set_integer(&fact, "time", copy->time_ms);
        fact_set_text(&fact, "time_basis", is_known(copy->time_ms) ? "recorded" : NULL);
        fact_set_text(&fact, "source_file", copy->label);
        fact_observe(&fact, known_or(copy->time_ms, 0));
        search_add(search, &fact);
        if (copy->is_covered)
            continue;
        struct file_record record = { record_path(session, records.count), copy->label,
                                      .signature = signature };

        read_copy(session, copy, &record);
        list_file(search->summary, &record, false);
        *ARRAY_PUSH(search->arena, &records) = record;
    }
    search_store(search);
    for (size_t i = records.count; i-- > 0;)
        writer_finish(search->writer, &(struct batch){ 0 }, true, &records.items[i]);
    arena_free(&session->arena);
}

static void import_session(struct session *session)
{
    struct search *search = session->search;
    uint64_t signature = reading_options_hash(search->reading, search->origin);
    struct file_records previous = { 0 };

    for (size_t i = 0; i < session->count; i++) {
        const struct copy *copy = &session->copies[i];

        signature = hash_text(signature, copy->checkpoint);
        for (size_t j = 0; j < copy->chunks.count; j++)
            signature = hash_text(signature, git_oid_tostr_s(&copy->chunks.items[j].id));
    }
    files_load(search->writer->db, search->arena, record_path(session, 0), &previous, &search->err);
    if (previous.count > 0 && previous.items->signature == (int64_t)signature)
        list_file(search->summary, previous.items, true);
    else if (search_goes_on(search))
        read_session(session, (int64_t)signature);
}

void checkpoints_import(struct search *search)
{
    const struct strings refs =
        repo_refs_matching(search->repo, search->arena, "refs*" REF_FOLDER "*");
    struct listing listing = { .git = search->repo->git, .arena = search->arena };

    if (git_repository_odb(&listing.objects, listing.git) < 0)
        return;
    for (size_t i = 0; i < refs.count; i++)
        list_ref(&listing, refs.items[i]);
    git_odb_free(listing.objects);
    ARRAY_SORT(&listing.copies, by_session_and_size);
    for (size_t i = 0; i < listing.copies.count && search_goes_on(search);) {
        struct session session = { search, &listing.copies.items[i] };

        for (; i < listing.copies.count &&
               text_equal(listing.copies.items[i].session, session.copies->session);
             i++)
            session.count++;
        import_session(&session);
        search->has_workflow = true;
    }
    if (listing.missing > 0)
        search_tell(search, "skipped %s that this clone of '%s' lacks",
                    phrase_count(search->arena, listing.missing, "checkpoint transcript"),
                    search->origin->project);
}
