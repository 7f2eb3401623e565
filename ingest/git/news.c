#include "ingest/git/news.h"

#include "base/text.h"
#include "schema/rows.h"

/* A fact as the versions before had it; NULL where one lacks it. */
struct forebears {
    const struct fact *parent;
    const struct fact *other_parent;
    const struct fact *base;
    const struct fact *stored; /* only for a merge */
};

static const struct fact *find(const struct version *version, const struct fact *fact)
{
    return version ? version_find(version, fact) : NULL;
}

static bool agree(const struct fact *a, const struct fact *b, size_t index)
{
    return a && b ? version_agrees(a, b, index) : a == b;
}

/* The side that seems to have left it alone may have changed it and changed it back, later. */
static bool is_stored_from_losing_side(const struct fact *fact, struct forebears was, size_t index)
{
    return was.stored && !agree(fact, was.stored, index) &&
           (agree(was.stored, was.parent, index) || agree(was.stored, was.other_parent, index));
}

/* A merge says something new only where it overrules what one side did. */
static bool is_new(const struct news *news, const struct fact *fact, struct forebears was,
                   size_t index)
{
    if (index == FACT_TIME || index == FACT_TIME_BASIS) {
        if (was.parent && !text_equal(fact_text(fact, "time_basis"), "recorded"))
            return false;
        index = FACT_TIME;
    }
    if (!news->other_parent)
        return !agree(fact, was.parent, index);
    if (is_stored_from_losing_side(fact, was, index))
        return true;
    if (agree(fact, was.parent, index))
        return !agree(was.other_parent, was.parent, index) &&
               !agree(was.other_parent, was.base, index);
    return !agree(fact, was.other_parent, index) || !agree(was.parent, was.base, index);
}

/* A comment that is older than its line is known to have been removed. */
static bool tells_presence(const struct fact *fact, size_t index)
{
    if (index < FACT_COMMON_FIELDS)
        return index != FACT_TIME && index != FACT_TIME_BASIS;
    return text_equal(fact_field(fact->type, index)->name, "caveat");
}

/* Tells whether anything is left that is worth storing. */
static bool keep_news(const struct news *news, const struct fact *fact, const struct fact *stored,
                      struct fact *kept)
{
    const struct forebears was = { find(news->parent, fact), find(news->other_parent, fact),
                                   find(news->base, fact), stored };
    bool has_news = !was.parent;

    *kept = *fact;
    for (size_t i = 0; i < fact_field_count(fact->type); i++) {
        struct value *value = &kept->values[i];

        if (!value->is_known)
            continue;
        /* A stand-in, such as a title made from a slug, stays as weak as its importer made it. */
        if (value->observed_ms >= fact_observed(fact))
            value->observed_ms = news->observed_ms;
        if (!is_new(news, fact, was, i))
            value->is_known = tells_presence(fact, i);
        else if (i >= FACT_COMMON_FIELDS || i == FACT_TIME)
            has_news = true;
    }
    return has_news || news->is_last;
}

static const struct fact *find_stored(struct writer *writer, struct rows *rows,
                                      const struct fact *fact, const char *id, struct fact *stored)
{
    struct error err;

    arena_reset(&rows->scratch);
    const int found = rows_get(rows, fact->type, row_hash_beside(fact, id), stored, &err);

    if (found < 0)
        writer_fail(writer, &err);
    return found > 0 ? stored : NULL;
}

void news_store(const struct branch *branch, const struct renames *renames, const struct news *news)
{
    struct writer *writer = branch->reading->writer;
    struct rows rows = rows_open(writer->db);
    struct batch batch = { 0 };

    for (size_t i = 0; i < news->version->facts.count; i++) {
        const struct fact *fact = news->version->facts.items[i];
        const char *id = fact->values[FACT_ID].text;
        struct fact stored;
        struct fact kept;

        if (text_equal(fact->type->name, "task"))
            id = renames_current(renames, id);
        if (!keep_news(news, fact,
                       news->other_parent ? find_stored(writer, &rows, fact, id, &stored) : NULL,
                       &kept))
            continue;
        kept.values[FACT_ID].text = id;
        writer_add(writer, &batch, &kept);
    }
    rows_close(&rows);
    writer_finish(writer, &batch, true, NULL);
}
