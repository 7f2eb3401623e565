#include "model/dataset.h"

#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

struct dataset *dataset_new(struct arena *arena, json_t *list)
{
    struct dataset *dataset = arena_alloc(arena, sizeof *dataset);

    *dataset = (struct dataset){ arena, list, .most_shown = SIZE_MAX };
    return dataset;
}

struct row *row_of_object(struct arena *arena, json_t *object)
{
    struct row *row = arena_alloc(arena, sizeof *row);

    *row = (struct row){ arena, object };
    return row;
}

static struct row *add_row(struct dataset *dataset, json_t *object)
{
    struct row *row = row_of_object(dataset->arena, object);
    struct table *table = &dataset->table;

    if (table_row_count(table) >= dataset->most_shown)
        return row;
    row->table = table;
    for (size_t i = 0; i < table->columns.count; i++)
        ARRAY_PUSH(row->arena, &table->cells)->text = NOT_RECORDED;
    return row;
}

struct row *dataset_add_row(struct dataset *dataset)
{
    return add_row(dataset, dataset->list ? array_add_object(dataset->list) : NULL);
}

struct row *dataset_add_keyed_row(struct dataset *dataset, const char *key)
{
    return add_row(dataset, member_add_object(dataset->list, key));
}

void dataset_show(struct dataset *dataset, struct section *section, const char *title)
{
    dataset->table.title = title;
    *ARRAY_PUSH(dataset->arena, &section->blocks) =
        (struct block){ BLOCK_TABLE, .table = &dataset->table };
}

static size_t column_of(const struct row *row, const char *title)
{
    struct table *table = row->table;

    for (size_t i = 0; i < table->columns.count; i++) {
        if (text_equal(table->columns.items[i].title, title))
            return i;
    }
    if (table_row_count(table) > 1)
        bug("the first row has no column '%s'", title);
    ARRAY_PUSH(row->arena, &table->columns)->title = title;
    ARRAY_PUSH(row->arena, &table->cells)->text = NOT_RECORDED;
    return table->columns.count - 1;
}

/* Tells whether the value is shown, so that it is worded only then. */
static bool open_cell(struct row *row, const char *title, bool is_numeric)
{
    if (!row->table || !title)
        return false;
    const size_t column = column_of(row, title);

    row->table->columns.items[column].is_numeric = is_numeric;
    row->last_cell = row->table->cells.count - row->table->columns.count + column;
    return true;
}

void row_reword(struct row *row, const char *text)
{
    if (row->table)
        row->table->cells.items[row->last_cell].text = text_or(text, NOT_RECORDED);
}

void row_tone(struct row *row, enum tone tone)
{
    if (row->table)
        row->table->cells.items[row->last_cell].tone = tone;
}

void row_link(struct row *row, const char *link)
{
    if (row->table)
        row->table->cells.items[row->last_cell].link = link;
}

void row_figure(struct row *row, const char *title, const char *text)
{
    if (open_cell(row, title, true))
        row_reword(row, text);
}

void row_text(struct row *row, const char *key, const char *title, const char *text)
{
    if (row->object && key)
        member_set_text(row->object, key, text);
    if (open_cell(row, title, false))
        row_reword(row, text);
}

static void put_integer(struct row *row, const char *key, const char *title, int64_t value,
                        const char *(*word)(struct arena *, int64_t))
{
    if (row->object && key)
        member_set_integer(row->object, key, value);
    if (open_cell(row, title, true))
        row_reword(row, word(row->arena, value));
}

static void put_real(struct row *row, const char *key, const char *title, double value,
                     const char *(*word)(struct arena *, double))
{
    if (row->object && key)
        member_set_real(row->object, key, value);
    if (open_cell(row, title, true))
        row_reword(row, word(row->arena, value));
}

void row_count(struct row *row, const char *key, const char *title, int64_t count)
{
    put_integer(row, key, title, count, phrase_number);
}

void row_tokens(struct row *row, const char *key, const char *title, int64_t tokens)
{
    put_integer(row, key, title, tokens, phrase_magnitude);
}

void row_duration(struct row *row, const char *key, const char *title, int64_t duration_ms)
{
    put_integer(row, key, title, duration_ms, phrase_duration);
}

void row_dollars(struct row *row, const char *key, const char *title, double dollars)
{
    put_real(row, key, title, dollars, phrase_dollars_and_cents);
}

void row_share(struct row *row, const char *key, const char *title, double share)
{
    put_real(row, key, title, share, phrase_percent);
}

void row_date(struct row *row, const char *key, const char *title, int64_t time_ms)
{
    if (row->object && key)
        member_set_time(row->object, key, time_ms);
    if (open_cell(row, title, false) && is_known(time_ms))
        row_reword(row, timestamp_date(row->arena, time_ms, ZONE_LOCAL));
}

void row_flag(struct row *row, const char *key, const char *title, int64_t flag)
{
    if (row->object && key)
        member_set_flag(row->object, key, flag);
    if (open_cell(row, title, false) && is_known(flag))
        row_reword(row, flag ? "yes" : "no");
}

void row_rate(struct row *row, const char *part_key, const char *whole_key, const char *title,
              int64_t part, int64_t whole)
{
    row_count(row, part_key, NULL, part);
    row_count(row, whole_key, NULL, whole);
    if (open_cell(row, title, true))
        row_reword(row, phrase_rate(row->arena, part, whole));
}
