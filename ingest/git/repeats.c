#include "ingest/git/search.h"

static const char follow_renames_sql[] =
    "UPDATE change_facts SET fact = story.id FROM (SELECT t.project, t.id, earlier.value AS old_id"
    "  FROM task_facts AS t, json_each(t.replaces) AS earlier"
    "  WHERE t.replaces IS NOT NULL AND t.kind IS NULL) AS story"
    " WHERE change_facts.project = story.project AND fact = story.old_id"
    " AND fact_type = (SELECT key FROM names WHERE name = 'task')";

/* An addition and a removal hold the status, so they lie on its track. */
static const char steps_sql[] =
    "SELECT json_array(c.project, c.source_file, c.fact_type, c.fact,"
    "  replace((SELECT name FROM names WHERE key = c.field), 'status', 'id')) AS track,"
    " (SELECT name FROM names WHERE key = c.project), c.id, coalesce(c.old, 'null'),"
    " coalesce(c.new, 'null'), c.observed, c.\"commit\" IS NULL FROM change_facts AS c"
    " WHERE c.time_basis = (SELECT key FROM names WHERE name = 'commit') AND c.\"commit\" NOT NULL"
    " OR c.id GLOB 'uncommitted:*' ORDER BY track, c.observed, c.id";

struct step {
    const char *track; /* one field of one fact in one file */
    const char *project;
    const char *id;
    const char *old;
    const char *new;
    int64_t observed_ms;
    bool is_uncommitted;
    const struct step *before; /* the one that led to `old` */
};

struct replay {
    struct writer *writer;
    struct arena arena;
    struct map standing; /* by value: the step that reached it, unless another has left it since */
};

/* Each of the steps that the repeat sums up lists it, and so outlives its own commit. */
static void drop(struct replay *replay, const struct step *repeat, const struct step *kept)
{
    struct batch batch = { 0 };

    /* The id of an uncommitted change comes back whenever it is made again. */
    if (repeat->is_uncommitted) {
        changes_delete(replay->writer, repeat->project, repeat->id);
        return;
    }
    for (; kept; kept = text_equal(kept->old, repeat->old) ? NULL : kept->before) {
        struct fact change = fact_new("change", kept->id);

        fact_set_text(&change, "project", kept->project);
        fact_set_list(&change, "replaces", &replay->arena, json_pack("[s]", repeat->id));
        writer_add(replay->writer, &batch, &change);
    }
    writer_finish(replay->writer, &batch, true, NULL);
}

/* A step repeats another if it reaches a value that stands, from one that no longer does. */
static void take(struct replay *replay, struct step *step)
{
    const struct step *rival = map_get(&replay->standing, step->new);

    step->before = map_get(&replay->standing, step->old);
    if (step->before && step->before->is_uncommitted)
        step->before = NULL;
    if (rival && !rival->is_uncommitted && !step->before) {
        drop(replay, step, rival);
        return;
    }
    map_put(&replay->arena, &replay->standing, step->old, NULL);
    map_put(&replay->arena, &replay->standing, step->new, step);
    if (!rival)
        return;
    /* Commits of one second on two branches have no order, so a squash can seem to come first. */
    const bool is_simultaneous = rival->observed_ms / SECOND_MS == step->observed_ms / SECOND_MS;

    if (rival->is_uncommitted || (is_simultaneous && !step->is_uncommitted))
        drop(replay, rival, step);
}

void repeats_drop(struct writer *writer)
{
    struct replay replay = { writer };
    struct arena *arena = &replay.arena;
    ARRAY(struct step) steps = { 0 };
    struct error err;

    if (!writer->has_failed && sql_execute(writer->db, follow_renames_sql, &err) < 0)
        writer_fail(writer, &err);
    if (writer->has_failed)
        return;
    struct query query = query_open(writer->db, steps_sql);

    while (query_next(&query)) {
        struct step *step = ARRAY_PUSH(arena, &steps);

        step->track = query_take_text(&query, arena);
        step->project = query_take_text(&query, arena);
        step->id = query_take_text(&query, arena);
        step->old = query_take_text(&query, arena);
        step->new = query_take_text(&query, arena);
        step->observed_ms = query_take_integer(&query);
        step->is_uncommitted = query_take_integer(&query) == 1;
    }
    if (query_close(&query, &err) < 0)
        writer_fail(writer, &err);
    for (size_t i = 0; i < steps.count; i++) {
        if (i > 0 && !text_equal(steps.items[i].track, steps.items[i - 1].track))
            replay.standing = (struct map){ 0 };
        take(&replay, &steps.items[i]);
    }
    arena_free(arena);
}
