#include "ingest/batch.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One piece of memory without pointers into itself, so that it can be written out as it is. */
struct batched_fact {
    struct batched_fact *next;
    const struct fact_type *type;
    size_t size;
    uint64_t known;        /* a bit for each field */
    struct value values[]; /* the known ones. Their texts follow; `integer` is a text's offset */
};

_Static_assert(FACT_MOST_FIELDS <= 64, "a field has a bit in 'known'");

static bool is_text(const struct fact_type *type, size_t index)
{
    return field_form(fact_field(type, index)) == VALUE_TEXT;
}

static struct batched_fact *pack(struct arena *arena, const struct fact *fact)
{
    const size_t count = fact_field_count(fact->type);
    size_t sizes[FACT_MOST_FIELDS];
    size_t offset = sizeof(struct batched_fact);
    size_t text_bytes = 0;

    for (size_t i = 0; i < count; i++) {
        const struct value *value = &fact->values[i];

        sizes[i] = value->is_known && is_text(fact->type, i) ? strlen(value->text) + 1 : 0;
        offset += value->is_known ? sizeof *value : 0;
        text_bytes += sizes[i];
    }
    struct batched_fact *item = arena_alloc(arena, offset + text_bytes);
    struct value *packed = item->values;

    *item = (struct batched_fact){ .type = fact->type, .size = offset + text_bytes };
    for (size_t i = 0; i < count; i++) {
        if (!fact->values[i].is_known)
            continue;
        item->known |= UINT64_C(1) << i;
        *packed = fact->values[i];
        if (sizes[i] > 0) {
            memcpy((char *)item + offset, packed->text, sizes[i]);
            packed->integer = (int64_t)offset;
            offset += sizes[i];
        }
        packed++;
    }
    return item;
}

static void unpack(const struct batched_fact *item, struct fact *fact)
{
    const struct value *packed = item->values;

    fact->type = item->type;
    for (size_t i = 0; i < fact_field_count(item->type); i++) {
        struct value *value = &fact->values[i];

        *value = item->known >> i & 1 ? *packed++ : (struct value){ 0 };
        if (value->is_known && is_text(item->type, i))
            value->text = (const char *)item + value->integer;
    }
}

void batch_add(struct batch *batch, const struct fact *fact)
{
    struct batched_fact *item = pack(&batch->arena, fact);

    *(batch->last ? &batch->last->next : &batch->first) = item;
    batch->last = item;
    batch->bytes += item->size;
}

/* The database's disk has room for these facts; the temporary folder may be small. */
static FILE *open_overflow(struct arena *arena, const char *beside)
{
    if (!*beside)
        return tmpfile();
    char *path = arena_printf(arena, "%s-XXXXXX", beside);
    const int descriptor = mkstemp(path);

    if (descriptor < 0)
        return NULL;
    unlink(path);
    return fdopen(descriptor, "w+b");
}

int batch_spill(struct batch *batch, const char *beside, struct error *err)
{
    if (!batch->overflow)
        batch->overflow = open_overflow(&batch->arena, beside);
    for (const struct batched_fact *item = batch->first; item && batch->overflow; item = item->next)
        fwrite(item, item->size, 1, batch->overflow);
    const bool is_written =
        batch->overflow && fflush(batch->overflow) == 0 && !ferror(batch->overflow);
    const int result = is_written ? 0 : error_system(err, "a temporary file beside '%s'", beside);

    arena_reset(&batch->arena);
    batch->clean_names = (struct map){ 0 };
    batch->first = batch->last = NULL;
    batch->bytes = 0;
    return result;
}

static int each_spilled(FILE *overflow, batch_visitor *visit, void *context, struct error *err)
{
    struct batched_fact head;
    struct batched_fact *item = NULL;
    struct fact fact;
    int result = fseek(overflow, 0, SEEK_SET) < 0 ? error_system(err, "a temporary file") : 0;

    while (result == 0 && fread(&head, sizeof head, 1, overflow) == 1) {
        item = xrealloc(item, head.size);
        *item = head;
        if (fread(item->values, head.size - sizeof head, 1, overflow) != 1)
            break;
        unpack(item, &fact);
        result = visit(context, &fact, err);
    }
    free(item);
    return ferror(overflow) ? error_system(err, "a temporary file") : result;
}

int batch_each(const struct batch *batch, batch_visitor *visit, void *context, struct error *err)
{
    int result = batch->overflow ? each_spilled(batch->overflow, visit, context, err) : 0;
    struct fact fact;

    for (const struct batched_fact *item = batch->first; item && result == 0; item = item->next) {
        unpack(item, &fact);
        result = visit(context, &fact, err);
    }
    return result;
}

void batch_free(struct batch *batch)
{
    if (batch->overflow)
        fclose(batch->overflow);
    arena_free(&batch->arena);
    *batch = (struct batch){ 0 };
}
