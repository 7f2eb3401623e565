/* A team's own retrospective of an epic, such as BMAD's: what it resolves, and what came of it. */
#include "base/file.h"
#include "base/pasted.h"
#include "base/path.h"
#include "ingest/formats/tasks/tasks.h"
#include "ingest/story_keys.h"

#define TITLES "retrospective*|retro[ :]*|epic*retrospective*|epic* retro|epic* retro[ :]*"
#define ACTIONS "*action items*|*action plan*|actions|actions for *"
#define FOLLOW_UPS                                                                         \
    "*follow-through*|*follow through*|*previous*retro*|*previous*action*|*prior*action*|" \
    "*action*from epic*|*action item*review*|*action item*status*"
#define ASIDES "*agreement*|*carried*|*carry-*|success *|*summary*|*lessons*|*takeaway*|notes*"
#define CATEGORIES "process|process improvements|technical debt|documentation|team agreements"
#define ACTION_COLUMNS "*action|*item|action (*|task|description|commitment|improvement"

enum {
    TOP_LINES = 12,
    LEAST_WORDS = 3, /* with fewer, only the very same words name an action */
    MOST_LATER = 2, /* an epic may have had two retrospectives, or the next may have been skipped */
    MOST_MATCHED = 100 /* items of a list, as each is compared with each */
};

struct action_item {
    const char *text;
    const char *status; /* may be NULL */
    const char *epic;   /* that the last heading or label above it names; may be NULL */
    int64_t line;
    bool is_tracked; /* a sprint status has it too */
};

typedef ARRAY(struct action_item) action_list;

struct retrospective {
    struct arena *arena;
    const char *epic; /* NULL if the text is no retrospective of one epic */
    action_list actions;
    action_list follow_ups; /* what it says of earlier actions */

    /* The rest is for reading it. */
    action_list *section; /* where items go; NULL outside such a section */
    size_t section_level;
    size_t aside_level; /* of a heading within it whose items are no actions, or 0 */
    const char *section_epic;
    bool is_in_details; /* of an action that is a heading or a paragraph */
    size_t list_indent;
    size_t text_column; /* of the table */
    size_t status_column;
    bool is_in_table;
};

/* The globs are in lower case. Emoji before the text do not count. */
static bool says(struct arena *arena, const char *text, const char *globs)
{
    return matches(text_lower(arena, after_signs(text, " ")), globs);
}

static const char *epic_in(struct arena *arena, const char *text)
{
    const char *word = strstr(text_lower(arena, text), "epic");
    const char *id = word ? word + strlen("epic") + strspn(word + strlen("epic"), " -#") : "";
    size_t length = strspn(id, DIGITS);

    if (length > 0 && (id[length] == '.' || id[length] == '-') && is_digit(id[length + 1]))
        length += 1 + strspn(id + length + 1, DIGITS);
    length += length > 0 && is_letter(id[length]) && !is_letter(id[length + 1]);
    return length > 0 ? sprint_plain_id(arena, arena_strndup(arena, id, length)) : NULL;
}

/* "3-5" for the title "Epic 3.5 Retrospective", or NULL. */
static const char *epic_of_title(struct arena *arena, const char *text)
{
    const char *start = text_skip_space(text);
    const char *line = text_starts_with(start, "---") ? strstr(start, "\n# ") : start;

    if (!line || *text_skip_space(line) != '#')
        return NULL;
    line = copy_until(arena, after_signs(line, "\n# *"), "\n");
    return says(arena, line, TITLES) ? epic_in(arena, line) : NULL;
}

/* Words go before signs, as in "✅ Partially". */
static const char *status_in(struct arena *arena, const char *text)
{
    static const struct meaning words[] = {
        { "n/a*|not applicable*|not needed*", NULL },
        { "partial*|partly*|mostly*|mixed*|in progress*|ongoing*|done*partial*", "in-progress" },
        { "not *|no|open|open *|missed*|pending*", "open" },
        { "deferred*|postponed*", "deferred" },
        { "dropped*|retired*|superseded*", "dropped" },
        { "done*|complete|complete *|completed*|applied*|addressed*|resolved*|yes", "done" },
        { NULL, "" },
    };
    static const struct meaning signs[] = {
        { "✅*|✓*|✔*", "done" }, { "❌*|✗*", "open" }, { "⏳*", "in-progress" }, { 0 }
    };
    const char *status = meaning_of(text_lower(arena, after_signs(text, " ")), words);

    return text_equal(status, "") ? meaning_of(text, signs) : status;
}

/* What follows "2. ", "Action 2: " or "AI-2: ", or NULL. */
static const char *after_number(struct arena *arena, const char *text)
{
    if (!says(arena, text, "[0-9]*|action [#0-9]*|action item [#0-9]*|a[0-9]*|a[i-]*[0-9]:*"))
        return NULL;
    const char *end = text + strcspn(text, DIGITS);

    end += strspn(end, DIGITS ".");
    if (end[-1] != '.' && *end != ':' && *end != ')' && !text_starts_with(end, " —"))
        return NULL;
    return after_signs(end, ":) ");
}

static void add_item(struct retrospective *reader, const char *text, const char *status,
                     int64_t line)
{
    struct arena *arena = reader->arena;
    const char *tick = strstr(text, " ✅");

    while (*text == '[' && strstr(text, "] ") && !strstr(text, "]("))
        text = strstr(text, "] ") + 2; /* tags, as in "[A1] [Docs] " */
    if (tick && tick > text && !status) {
        status = status_in(arena, tick + 1);
        text = copy_to(arena, text, tick);
    }
    const char *fields = strstr(text, " | ");

    text = after_signs(fields ? copy_to(arena, text, fields) : text, " ");
    if (strlen(text) > 1 && !says(arena, text, "none|none[ .]*|no new *|no action*|n/a*|tbd|*:"))
        *ARRAY_PUSH(arena, reader->section) =
            (struct action_item){ text, status, reader->section_epic, line };
}

static void read_heading(struct retrospective *reader, const struct outline_line *line)
{
    struct arena *arena = reader->arena;
    const char *text = markdown_plain(arena, after_signs(line->text, "# "));
    const char *numbered = after_number(arena, text);

    if (line->level <= reader->aside_level)
        reader->aside_level = 0;
    reader->is_in_details = false;
    if (!reader->section || line->level <= reader->section_level) {
        const char *name = numbered ? numbered : text;

        reader->section = says(arena, name, ACTIONS) ? &reader->actions : NULL;
        reader->section = says(arena, name, FOLLOW_UPS) ? &reader->follow_ups : reader->section;
        reader->section_level = line->level;
        reader->section_epic = epic_in(arena, text);
    } else if (reader->aside_level) {
        return;
    } else if (numbered && !says(arena, numbered, CATEGORIES)) {
        add_item(reader, numbered, NULL, line->number);
        reader->aside_level = line->level;
    } else if (says(arena, text, ASIDES)) {
        reader->aside_level = line->level;
    }
}

/* A table's head says which columns have the action and its status. They count from 1. */
static void read_row(struct retrospective *reader, const char *row, int64_t line)
{
    struct arena *arena = reader->arena;
    const bool is_head = !reader->is_in_table;
    const char *text = "";
    const char *status = "";
    size_t column = 1;

    if (is_head)
        reader->text_column = reader->status_column = 0;
    for (const char *bar = row; *bar; bar += 1 + strcspn(bar + 1, "|"), column++) {
        const char *cell = text_trim(arena, copy_until(arena, bar + 1, "|"));

        if (is_head && !reader->text_column && says(arena, cell, ACTION_COLUMNS))
            reader->text_column = column;
        if (is_head && !reader->status_column && says(arena, cell, "status*|result|outcome|done*"))
            reader->status_column = column;
        text = column == reader->text_column ? cell : text;
        status = column == reader->status_column ? cell : status;
    }
    if (!is_head && row[strspn(row, "|-: ")])
        add_item(reader, text, status_in(arena, status), line);
}

static void read_list_item(struct retrospective *reader, const char *text, int64_t line)
{
    struct arena *arena = reader->arena;
    const char *colon = strrchr(text, ':');
    const char *status = is_letter(*text) ? NULL : status_in(arena, text);

    if (says(arena, text, "[[]x] *")) {
        status = "done";
    } else if (colon && reader->section == &reader->follow_ups && !status) {
        status = status_in(arena, text_skip_space(colon + 1));
        text = copy_to(arena, text, colon);
    }
    add_item(reader, text, status, line);
}

static void read_line(struct retrospective *reader, const struct outline_line *line)
{
    struct arena *arena = reader->arena;
    const char *item = after_bullet(line->text);
    const char *text = markdown_plain(arena, text_or(item, line->text));
    const char *numbered = after_number(arena, text);

    if (*line->text == '|') {
        read_row(reader, text, line->number);
    } else if (says(arena, text, "owner:*|owners:*|status:*|priority:*|deadline:*|success c*")) {
        return;
    } else if (item) {
        if (reader->is_in_details || line->indent > reader->list_indent)
            return;
        reader->list_indent = line->indent;
        read_list_item(reader, numbered ? numbered : text, line->number);
    } else if (numbered && text_starts_with(line->text, "**")) {
        add_item(reader, numbered, NULL, line->number);
        reader->is_in_details = true;
    } else if (line->indent == 0) {
        reader->is_in_details |= says(arena, text, ASIDES "|none*");
        if (says(arena, text, "*epic*action items:"))
            reader->section_epic = epic_in(arena, text);
    }
}

static struct retrospective read_retrospective(struct arena *arena, const char *text)
{
    const struct outline outline = outline_read(arena, pasted_plain(arena, text));
    struct retrospective reader = { arena, epic_of_title(arena, text) };

    for (size_t i = 0; i < outline.count; i++) {
        const struct outline_line *line = &outline.items[i];

        if (line->kind == OUTLINE_HEADING && line->opens_block) {
            reader.list_indent = SIZE_MAX;
            read_heading(&reader, line);
        } else if (reader.section && !reader.aside_level && outline_is_content(line)) {
            read_line(&reader, line);
        }
        reader.is_in_table = *line->text == '|';
    }
    reader.section = NULL;
    return reader;
}

static struct strings words_of(struct arena *arena, const char *text)
{
    char *lower = text_lower(arena, arena_printf(arena, "%.400s", text));

    for (char *c = lower; *c; c++) {
        if ((unsigned char)*c < 0x80 && !is_alphanumeric(*c))
            *c = ' ';
    }
    return text_split(arena, lower, ' ');
}

/* A mention shortens an action. In the action's own place in a list it may also change a word. */
static bool names(const char *mention, const char *action, bool is_in_place)
{
    struct arena arena = { 0 };
    const struct strings words = words_of(&arena, mention);
    const struct strings own = words_of(&arena, action);
    struct map known = { 0 };
    size_t shared = 0;

    for (size_t i = 0; i < own.count; i++)
        map_add(&arena, &known, own.items[i]);
    for (size_t i = 0; i < words.count; i++)
        shared += map_get(&known, words.items[i]) != NULL;
    arena_free(&arena);
    if (shared < LEAST_WORDS)
        return text_same_word(mention, action);
    return shared == words.count || (is_in_place && 4 * shared >= 3 * words.count);
}

/* Gives the status to the one action that the mention at this position of its list names. */
static void apply_follow_up(const action_list *actions, const struct action_item *mention,
                            size_t position)
{
    struct action_item *found = NULL;

    for (size_t i = 0; i < actions->count; i++) {
        if (!names(mention->text, actions->items[i].text, i == position))
            continue;
        if (found)
            return;
        found = &actions->items[i];
    }
    if (found && mention->status)
        found->status = mention->status;
}

static int follow_up(const struct retrospective *own, const char *path, struct error *err)
{
    struct arena *arena = own->arena;
    const char *folder = path_folder(arena, path);
    struct strings files = { 0 };

    if (folder_list(arena, folder, &files, err) < 0)
        return -1;
    for (size_t i = 0, read = 0; i < files.count && read < MOST_LATER; i++) {
        if (text_compare_naturally(files.items[i], path_base(path)) <= 0 ||
            !strstr(text_lower(arena, files.items[i]), "retro"))
            continue;
        const char *text = neighbour_text(arena, folder, files.items[i]);
        const struct retrospective later = read_retrospective(arena, text);

        read += *text != '\0';
        for (size_t j = 0; later.epic && j < later.follow_ups.count && j < MOST_MATCHED; j++) {
            if (text_equal(text_or(later.follow_ups.items[j].epic, own->epic), own->epic))
                apply_follow_up(&own->actions, &later.follow_ups.items[j], j);
        }
    }
    return 0;
}

/* The sprint status is kept up to date, so its copy of an action is the one that counts. */
static void mark_tracked(const struct retrospective *own, const char *folder)
{
    struct arena *arena = own->arena;
    const char *yaml = neighbour_text(arena, folder, "sprint-status.yaml");
    struct source sprint = { 0 };
    struct error ignored;

    yaml = *yaml ? yaml : neighbour_text(arena, folder, "../sprint-status.yaml");
    const bool has_actions = input_open_memory(&sprint.input, yaml, strlen(yaml), &ignored) == 0 &&
                             source_has_yaml_key(&sprint, "action_items");
    const json_t *root = has_actions ? source_yaml(&sprint, &ignored) : NULL;
    const json_t *item = NULL;
    size_t position = 0;

    MEMBER_FOREACH(item, root, "action_items") {
        const char *epic = text_or(member_text(item, "epic"), "");
        const char *text = text_or(member_text(item, "action"), "");

        epic = sprint_plain_id(arena, text_or(sprint_epic_key(arena, epic).id, epic));
        if (!text_equal(epic, own->epic) || position == MOST_MATCHED)
            continue;
        for (size_t i = 0; i < own->actions.count; i++) {
            struct action_item *action = &own->actions.items[i];

            action->is_tracked |= names(text, action->text, i == position) ||
                                  names(action->text, text, i == position);
        }
        position++;
    }
    source_close(&sprint);
}

/* Only where the title says so in brackets, or a status at the top opens with it. */
static void put_outcome(struct import *import, const char *text, const char *id)
{
    static const struct meaning outcomes[] = {
        { "reverted*|*(reverted)", "reverted" },
        { "failed|failed [!0-9]*|*(failed)", "failed" },
        { "abandoned*|*(abandoned)", "abandoned" },
        { 0 },
    };
    struct arena *arena = import->arena;
    const struct markdown markdown = markdown_read(arena, text);
    struct passage top = passage_of(arena, &markdown);
    struct fact epic = fact_new("epic", id);

    top.count = (size_t)smaller_known((int64_t)top.count, TOP_LINES);
    const char *status = text_or(passage_value(top, "epic status|epic outcome"), markdown.title);
    const char *outcome =
        meaning_of(text_lower(arena, first_letter(text_or(status, ""))), outcomes);

    fact_set_text(&epic, "outcome", outcome);
    if (outcome)
        import_put(import, &epic, 1);
}

static int load(struct import *import, struct error *err)
{
    const char *text = NULL;

    if (import_whole_text(import, &text, err) < 0)
        return -1;
    struct retrospective own = read_retrospective(import->arena, text);

    if (!own.epic)
        return error_at(err, 1, "the title names no epic's retrospective");
    put_outcome(import, text, own.epic);
    /* Every action is open on the day that it is written down, which says nothing of today. */
    for (size_t i = 0; i < own.actions.count; i++) {
        if (!text_equal(own.actions.items[i].status, "done"))
            own.actions.items[i].status = NULL;
    }
    if (import->source->path && own.actions.count <= MOST_MATCHED) {
        if (follow_up(&own, import->source->path, err) < 0)
            return -1;
        mark_tracked(&own, path_folder(import->arena, import->source->path));
    }
    if (own.actions.count == 0)
        import_remark(import, 0, "no action items");
    for (size_t i = 0; i < own.actions.count; i++) {
        const struct action_item *action = &own.actions.items[i];
        struct fact task = action_fact(import, own.epic, NULL, action->text);

        fact_set_text(&task, "status", action->status);
        fact_set_integer(&task, "order", (int64_t)i + 1);
        if (!action->is_tracked)
            import_put(import, &task, action->line);
    }
    return 0;
}

static bool recognises(struct source *source)
{
    struct arena arena = { 0 };
    const bool is_one = epic_of_title(&arena, source_head(source)) != NULL;

    arena_free(&arena);
    return is_one;
}

const struct importer team_retrospective_importer = {
    .name = "team-retrospective",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_NEIGHBOURS,
    .asks_own_folder_only = true,
    .wants_commits = true,
};
