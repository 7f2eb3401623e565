/* The lines of a checklist as facts, and the importer of files that hold nothing else. */
#include "ingest/formats/tasks/tasks.h"

enum {
    MOST_COMMENTS = 8, /* on one line */
    FEWEST_UNNAMED_BOXES = 3,
    MOST_PROSE_PER_BOX = 2 /* lines, in a file whose title calls it a task list */
};

const char *story_named_in(struct arena *arena, const char *heading)
{
    const char *rest =
        after_any(text_lower(arena, first_letter(text_or(heading, ""))), "story|user story");

    if (!rest)
        return NULL;
    char *text = arena_strdup(arena, rest + strspn(rest, " :#-"));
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
        item->written_id = *id ? id : item->written_id;
    else if (reason)
        item->skip_reason = reason;
    else if (*comment)
        item->comment =
            item->comment ? arena_printf(arena, "%s; %s", item->comment, comment) : comment;
}

/* Gives the text without its comments. */
static const char *read_comments(struct arena *arena, struct item *item, const char *text)
{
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
    const size_t digits = is_digit(title[prefix]) ? strspn(title + prefix, DIGITS ".") : 0;
    const size_t length = prefix + digits;
    const char *rest = title + length + (title[length] == ':');

    if (digits == 0 || *rest != ' ' || !(prefix || memchr(title, '.', length)))
        return;
    item->number = arena_strndup(arena, title, length - (title[length - 1] == '.'));
    item->title = text_skip_space(rest);
}

static struct item read_item(struct arena *arena, const struct checkbox *box)
{
    struct item item = { box };
    const char *text = read_comments(arena, &item, box->text);
    const char *tag_end = text_starts_with(text, "**[") ? strstr(text, "]** ") : NULL;

    item.title = markdown_plain(arena, tag_end ? tag_end + strlen("]** ") : text);
    read_number(arena, &item);
    return item;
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

/* The words count as well as the written id, which a regenerated plan gives to another task. */
static const char *stem_of(struct arena *arena, const struct item *item, const char *list_title,
                           struct map *uses)
{
    const struct heading *heading = item->box->heading;
    uint64_t hash = hash_text(0, item->parent);

    hash = hash_words(arena, hash, item->parent ? "" : text_or(list_title, ""));
    hash = hash_words(arena, hash_text(hash, item->written_id), item->title);
    if (map_count(arena, uses, hash_label(arena, hash)) > 1) {
        hash = hash_words(arena, hash_integer(hash, 0), heading ? heading->text : "");
        hash = hash_integer(hash, map_count(arena, uses, hash_label(arena, hash)));
    }
    return arena_printf(arena, "item-%s", hash_label(arena, hash));
}

/* Whether a heading over the checkbox, the file's title aside, holds one of the words. */
static bool is_under(struct arena *arena, const struct checkbox *box, const char *words)
{
    for (const struct heading *heading = box->heading; heading; heading = heading->above) {
        if (heading->level > 1 && holds_any(text_lower(arena, heading->text), words))
            return true;
    }
    return false;
}

item_list items_read(struct arena *arena, const struct markdown *markdown, const char *owner)
{
    item_list items = { 0 };
    struct map uses = { 0 };
    bool has_work_section = false;

    for (size_t i = 0; owner && !has_work_section && i < markdown->boxes.count; i++)
        has_work_section = is_under(arena, &markdown->boxes.items[i], "tasks");
    for (size_t i = 0; i < markdown->boxes.count; i++) {
        const struct checkbox *box = &markdown->boxes.items[i];
        const bool is_work =
            has_work_section
                ? is_under(arena, box, "tasks")
                : !owner || !is_under(arena, box, "criteria|definition of|prerequisites");
        struct item item = read_item(arena, box);

        if (!is_work || (!*item.title && !item.written_id))
            continue;
        item.parent = owner;
        for (const struct heading *over = box->heading; over && !item.parent; over = over->above)
            item.parent = story_named_in(arena, over->text);
        item.id = stem_of(arena, &item, markdown->title, &uses);
        *ARRAY_PUSH(arena, &items) = item;
    }
    return items;
}

void items_put(struct import *import, const struct markdown *markdown, item_list items)
{
    for (size_t i = 0; i < items.count; i++) {
        const struct item *item = &items.items[i];
        const struct checkbox *box = item->box;
        struct fact task = fact_new("task", item->id);

        fact_set_text(&task, "kind", "item");
        fill_title(import, &task, "list", markdown->title);
        if (box->heading && box->heading->text != markdown->title)
            fill_title(import, &task, "heading", box->heading->text);
        fact_set_text(&task, "parent", item->parent);
        fill_title(import, &task, "label", text_or(item->written_id, item->number));
        fill_title(import, &task, "title", item->title);
        fact_set_integer(&task, "order", (int64_t)i + 1);
        if (box->mark == 'x' || box->mark == 'X') {
            fact_set_text(&task, "status", "done");
            fill_title(import, &task, "caveat", text_or(item->comment, item->skip_reason));
        } else if (box->mark == '~' || (box->mark == ' ' && item->skip_reason)) {
            fact_set_text(&task, "status", "skipped");
            fill_title(import, &task, "skip_reason", text_or(item->skip_reason, item->comment));
        } else {
            fact_set_text(&task, "status", box->mark == '/' ? "in-progress" : "open");
        }
        import_put(import, &task, box->line);
    }
}

/* Each phrase has a space on both sides, which stands for anything but a letter. */
static bool mentions(struct arena *arena, const char *title, const char *phrases)
{
    char *spaced = text_lower(arena, arena_printf(arena, " %s ", text_or(title, "")));

    for (char *at = spaced; *at; at++) {
        if (!is_letter(*at))
            *at = ' ';
    }
    return holds_any(spaced, phrases);
}

/* Its boxes are there to be ticked anew each time, by whoever follows it. */
static bool is_procedure(struct arena *arena, const struct markdown *markdown)
{
    for (size_t i = 0; i < markdown->headings.count; i++) {
        if (mentions(arena, markdown->headings.items[i]->text,
                     " type of change | types of changes | test plan | related issue |"
                     " how has this been tested "))
            return true;
    }
    return mentions(arena, markdown->title,
                    " template | checklist | instructions | guide | guidelines | how to |"
                    " readme | contributing | pull request | claude md | agents md ");
}

static bool is_task_list(struct arena *arena, const struct markdown *markdown)
{
    const char *title = markdown->title;
    const size_t boxes = markdown->boxes.count;
    const size_t prose = markdown->prose.count;
    bool is_in_use = false;

    if (boxes == 0 || holds_any(title, "{{|NAME]|$ARGUMENTS"))
        return false;
    if (story_named_in(arena, title))
        return true;
    for (size_t i = 0; i < boxes; i++) {
        if (read_item(arena, &markdown->boxes.items[i]).written_id)
            return true;
        is_in_use = is_in_use || markdown->boxes.items[i].mark != ' ';
    }
    /* Spec-kit and Kiro title their lists so, and write much around each box. */
    if (is_in_use && boxes >= FEWEST_UNNAMED_BOXES &&
        after_any(text_lower(arena, title), "tasks|implementation plan"))
        return true;
    if (text_starts_with(text_lower(arena, title), "task:") ||
        mentions(arena, title,
                 " tasks | task list | tasklist | task breakdown | todo | todos | to do |"
                 " backlog | implementation plan "))
        return prose <= boxes * MOST_PROSE_PER_BOX && (is_in_use || !is_procedure(arena, markdown));
    return is_in_use && boxes >= FEWEST_UNNAMED_BOXES && prose * 2 <= boxes &&
           !is_procedure(arena, markdown);
}

static bool recognises(struct source *source)
{
    const char *page = source_page(source);

    return holds_any(page, "] |]\t|]\xC2\xA0") && markdown_is(page, is_task_list);
}

static int load(struct import *import, struct error *err)
{
    struct markdown markdown;

    if (markdown_load(import, &markdown, err) < 0)
        return -1;
    const char *story = story_named_in(import->arena, markdown.title);
    const item_list items = items_read(import->arena, &markdown, story);

    list_identify(import, &items);
    items_put(import, &markdown, items);
    return 0;
}

const struct importer task_list_importer =
    WORKFLOW_IMPORTER("task-list", recognises, load, "[Tt][Aa][Ss][Kk]*.md", "task.md.resolved",
                      "[Tt][Oo][Dd][Oo]*.md", "story-*.md", "[0-9]*[-.][0-9]*.md");
