#include "ingest/formats/tasks/items.h"

#include "base/hash.h"
#include "base/text.h"

/* A checkbox's text, taken apart. Each but the title may be NULL. */
struct item {
    const char *title;
    const char *id;     /* from a comment */
    const char *number; /* from the start of the title; it changes as lines come and go */
    const char *skip_reason;
    const char *comment;
};

const char *story_named_in(struct arena *arena, const char *heading)
{
    char *text = text_lower(arena, text_or(heading, ""));

    while (*text && !is_letter(*text))
        text++;
    text += text_starts_with(text, "user ") ? strlen("user ") : 0;
    if (!text_starts_with(text, "story"))
        return NULL;
    text += strlen("story");
    text += strspn(text, " :#-");
    size_t length = 0;
    size_t parts = 1;

    for (; is_digit(text[length]) || (length > 0 && is_letter(text[length])); length++) {
        if ((text[length + 1] == '.' || text[length + 1] == '-') && is_digit(text[length + 2])) {
            text[++length] = '-';
            parts++;
        }
    }
    /* A bare "Story 1" is counted anew in each plan, and names nothing outside it. */
    return parts > 1 ? arena_strndup(arena, text, length) : NULL;
}

/* What follows "key:" at the start of the text, in any letter case, or NULL. */
static const char *value_after(struct arena *arena, const char *text, const char *key)
{
    if (!text_starts_with(text_lower(arena, text), key))
        return NULL;
    const char *rest = text_skip_space(text + strlen(key));

    return *rest == ':' || *rest == '-' ? text_skip_space(rest + 1) : NULL;
}

static void read_comment(struct arena *arena, struct item *item, const char *comment)
{
    const char *id = value_after(arena, comment, "id");
    const char *reason = value_after(arena, comment, "skipped");

    if (id)
        item->id = *id ? id : item->id;
    else if (reason)
        item->skip_reason = reason;
    else if (*comment)
        item->comment =
            item->comment ? arena_printf(arena, "%s; %s", item->comment, comment) : comment;
}

/* Gives the text without its comments. */
static const char *read_comments(struct arena *arena, struct item *item, const char *text)
{
    enum {
        MOST_COMMENTS = 8
    };
    struct buf rest = { 0 };

    for (int count = 0; count < MOST_COMMENTS && strstr(text, "<!--"); count++) {
        const char *opening = strstr(text, "<!--");
        const char *inside = opening + strlen("<!--");
        const char *closing = strstr(inside, "-->");
        const size_t length = closing ? (size_t)(closing - inside) : strlen(inside);

        buf_add(&rest, text, (size_t)(opening - text));
        read_comment(arena, item, text_trim(arena, arena_strndup(arena, inside, length)));
        text = closing ? closing + strlen("-->") : "";
    }
    buf_puts(&rest, text);
    return buf_finish(&rest, arena);
}

/* Takes "2.1", "3." or "T014" off the title. A bare "404" is part of it. */
static void read_number(struct arena *arena, struct item *item)
{
    const char *title = item->title;
    const size_t prefix = *title == 'T';
    const size_t digits = is_digit(title[prefix]) ? strspn(title + prefix, "0123456789.") : 0;
    const size_t length = prefix + digits;
    const char *rest = title + length + (title[length] == ':');

    if (digits == 0 || *rest != ' ' || !(prefix || memchr(title, '.', length)))
        return;
    item->number = arena_strndup(arena, title, length - (title[length - 1] == '.'));
    item->title = text_skip_space(rest);
}

static struct item read_item(struct arena *arena, const struct checkbox *box)
{
    struct item item = { 0 };
    const char *text = read_comments(arena, &item, box->text);
    const char *tag_end = text_starts_with(text, "**[") ? strstr(text, "]** ") : NULL;

    item.title = markdown_plain(arena, tag_end ? tag_end + strlen("]** ") : text);
    read_number(arena, &item);
    return item;
}

bool item_has_id(struct arena *arena, const struct checkbox *box)
{
    return read_item(arena, box).id != NULL;
}

/* Folds in the words alone: ticking a task often adds a check mark or changes its emphasis. */
static uint64_t hash_words(struct arena *arena, uint64_t hash, const char *title)
{
    for (const char *at = text_lower(arena, title); *at;) {
        const size_t length = (size_t)larger((int64_t)utf8_length(at), 1);
        const bool is_symbol = *at == '\xE2' || *at == '\xF0' || text_starts_with(at, "\xEF\xB8");

        if (length > 1 ? !is_symbol : is_alphanumeric(*at))
            hash = hash_bytes(hash, at, length);
        at += length;
    }
    return hash;
}

struct checklist {
    struct arena *arena;
    const char *title; /* may be NULL, like the next */
    const char *owner;
    struct map ids;
    struct map repeats; /* how often each id was given out, as int64_t */
    int64_t count;
};

static int64_t count_use(struct checklist *list, uint64_t hash)
{
    struct arena *arena = list->arena;

    return map_count(arena, &list->repeats, hash_label(arena, hash));
}

/* The words count as well as the written id, which a regenerated plan gives to another task. */
static const char *identify(struct checklist *list, const struct item *item, const char *parent,
                            const char *heading)
{
    struct arena *arena = list->arena;
    uint64_t hash = hash_words(arena, hash_text(0, parent), parent ? "" : text_or(list->title, ""));

    hash = hash_words(arena, hash_text(hash, item->id), item->title);
    if (count_use(list, hash) > 1) {
        hash = hash_words(arena, hash_integer(hash, 0), text_or(heading, ""));
        hash = hash_integer(hash, count_use(list, hash));
    }
    return arena_printf(arena, "item-%s", hash_label(arena, hash));
}

static const char *status_of(char mark)
{
    switch (mark) {
    case 'x':
    case 'X':
        return "done";
    case '~':
        return "skipped";
    case '/':
        return "in-progress";
    default:
        return "open";
    }
}

static const char *parent_of(const struct checklist *list, const struct checkbox *box)
{
    const char *parent = list->owner;

    for (const struct heading *heading = box->heading; heading && !parent; heading = heading->above)
        parent = story_named_in(list->arena, heading->text);
    return parent;
}

static bool is_blank(const struct item *item)
{
    return !*item->title && !item->id;
}

struct strings items_stems(struct arena *arena, const struct markdown *markdown)
{
    struct checklist list = { arena, markdown->title };
    struct strings stems = { 0 };

    for (size_t i = 0; i < markdown->boxes.count; i++) {
        const struct checkbox *box = &markdown->boxes.items[i];
        const struct item item = read_item(arena, box);

        if (!is_blank(&item) && !parent_of(&list, box))
            strings_add(arena, &stems,
                        identify(&list, &item, NULL, box->heading ? box->heading->text : NULL));
    }
    return stems;
}

static void put_item(struct import *import, struct checklist *list, const struct checkbox *box)
{
    const struct item item = read_item(import->arena, box);
    const char *status = item.skip_reason && box->mark == ' ' ? "skipped" : status_of(box->mark);
    const char *heading = box->heading ? box->heading->text : NULL;
    const char *parent = parent_of(list, box);

    if (is_blank(&item))
        return;
    const char *stem = identify(list, &item, parent, heading);
    struct fact task = fact_new("task", text_or(map_get(&list->ids, stem), stem));

    fact_set_text(&task, "kind", "item");
    fact_set_text(&task, "list", import_title(import, list->title));
    fact_set_text(&task, "heading", heading == list->title ? NULL : import_title(import, heading));
    fact_set_text(&task, "parent", parent);
    fact_set_text(&task, "label", import_title(import, text_or(item.id, item.number)));
    fact_set_text(&task, "title", import_title(import, item.title));
    fact_set_text(&task, "status", status);
    fact_set_integer(&task, "order", ++list->count);
    if (text_equal(status, "skipped"))
        fact_set_text(&task, "skip_reason",
                      import_title(import, text_or(item.skip_reason, item.comment)));
    if (text_equal(status, "done"))
        fact_set_text(&task, "caveat",
                      import_title(import, text_or(item.comment, item.skip_reason)));
    import_put(import, &task, box->line);
}

/* Whether a heading over the checkbox, the file's title aside, holds one of the words. */
static bool is_under(struct arena *arena, const struct checkbox *box, const char *const *words)
{
    for (const struct heading *heading = box->heading; heading; heading = heading->above) {
        const char *text = text_lower(arena, heading->text);

        for (const char *const *word = words; heading->level > 1 && *word; word++) {
            if (strstr(text, *word))
                return true;
        }
    }
    return false;
}

void items_put(struct import *import, const struct markdown *markdown, const char *owner,
               struct map ids)
{
    static const char *const work[] = { "tasks", NULL };
    static const char *const conditions[] = { "criteria", "definition of", "prerequisites", NULL };
    struct checklist list = { import->arena, markdown->title, owner, ids };
    struct arena *arena = import->arena;
    bool has_work_section = false;

    for (size_t i = 0; owner && !has_work_section && i < markdown->boxes.count; i++)
        has_work_section = is_under(arena, &markdown->boxes.items[i], work);
    for (size_t i = 0; i < markdown->boxes.count; i++) {
        const struct checkbox *box = &markdown->boxes.items[i];

        if (has_work_section ? is_under(arena, box, work)
                             : !owner || !is_under(arena, box, conditions))
            put_item(import, &list, box);
    }
}
