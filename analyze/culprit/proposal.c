/* The limits that a proposed change lowers, brings in or removes. */
#include "analyze/culprit/history.h"
#include "base/repo_tree.h"

/* The tree that the change starts from. */
struct base {
    struct history history;
    git_oid tree;
};

/* Its number, also where that comes from a constant that the change sets in another file. */
static int64_t new_limit(const struct edits *edits, const struct mention *mention)
{
    if (is_known(mention->limit) || !mention->source)
        return mention->limit;
    for (size_t i = 0; i < edits->count; i++) {
        const struct mention *other = edits->items[i].after;

        if (other && name_is_constant(other->name) && text_ends_with(mention->source, other->name))
            return other->limit;
    }
    return UNKNOWN;
}

/* What `self.x` or `this.x` is by default: as a field of the class, or set by its constructor. */
static int64_t field_default(const struct edit *edit)
{
    static const char *const places[] = { "", ".__init__", ".constructor", NULL };
    const struct mention *use = edit->after;
    const size_t class_length = strcspn(use->scope, ".");
    int64_t agreed = UNKNOWN;

    if (class_length == 0 || !is_listed(use->value, strlen("self."), "self. this.") ||
        !text_equal(use->value + strlen("self."), use->source))
        return UNKNOWN;
    for (size_t i = 0; i < edit->neighbours.count; i++) {
        const struct mention *field = &edit->neighbours.items[i];

        if (!text_equal(field->name, use->source) ||
            strncmp(field->scope, use->scope, class_length) != 0 ||
            !text_is_one_of(field->scope + class_length, places))
            continue;
        if (!is_known(field->number) || (is_known(agreed) && agreed != field->number))
            return UNKNOWN;
        agreed = field->number;
    }
    return agreed;
}

/* The edit that newly passes a value for the field that this one reads; else this one. */
static const struct edit *feeder_of(const struct scanner *scanner, const struct edits *edits,
                                    const struct edit *edit)
{
    const char *source = edit->after->source;

    /* A bare key names too many things. */
    if (!source || name_is_key(source, scanner->keys))
        return edit;
    for (size_t i = 0; i < edits->count; i++) {
        const struct edit *other = &edits->items[i];

        if (other->after && text_equal(other->after->name, source) &&
            !text_equal(other->after->source, source) && !other->after->is_default)
            return other;
    }
    return edit;
}

/* Such a line changes only because another does, and that one tells of it. */
static bool is_echo(const struct edits *edits, const struct edit *edit)
{
    const struct mention *mention = edit->after;

    if (!mention->source || (edit->before && !text_equal(edit->before->value, mention->value)))
        return false;
    for (size_t i = 0; i < edits->count; i++) {
        const struct mention *other = edits->items[i].after;

        if (other && other != mention && !text_equal(other->source, other->name) &&
            text_equal(other->name, mention->source) && other->limit == new_limit(edits, mention))
            return true;
    }
    return false;
}

/* A new name for a number that stood in another line, whose edit tells the old value too. */
static bool is_extraction(const struct edits *edits, const struct edit *edit)
{
    for (size_t i = 0; !edit->before && i < edits->count; i++) {
        const struct edit *use = &edits->items[i];

        if (use->before && use->after && is_known(use->before->limit) &&
            !text_equal(use->before->value, use->after->value) &&
            (text_equal(use->after->source, edit->after->name) ||
             text_equal(use->after->constant, edit->after->name)) &&
            new_limit(edits, use->after) == edit->after->limit)
            return true;
    }
    return false;
}

/* A default that falls to what a deleted line had overridden it with changes nothing. */
static bool replaces_override(const struct edits *edits, const struct edit *edit)
{
    for (size_t i = 0; edit->before && i < edits->count; i++) {
        const struct mention *gone = edits->items[i].after ? NULL : edits->items[i].before;

        if (!gone || gone->number <= 0 || gone->number != edit->after->limit)
            continue;
        if (text_equal(gone->file, edit->before->file)
                ? edit->before->is_default || !*gone->callee
                : edit->before->is_default && text_same_word(gone->name, edit->before->name))
            return true;
    }
    return false;
}

static const char *blob_text(const struct scanner *scanner, const git_oid *id)
{
    struct tree tree = { scanner->repo->git, .arena = scanner->arena };

    return text_or(tree_text(&tree, id), "");
}

static size_t count_number(const char *text, const char *number)
{
    size_t count = 0;

    for (const char *at = strstr(text, number); at; at = strstr(at + 1, number))
        count += (at == text || !is_alphanumeric(at[-1])) && !is_digit(at[strlen(number)]);
    return count;
}

/* Whether an added mention brings its number into a class and function, or a job, that existed. */
static bool caps_old_code(const struct scanner *scanner, const struct edit *edit)
{
    const struct strings blocks = text_split(scanner->arena, edit->after->scope, '.');
    const char *before = blob_text(scanner, &edit->change->before);
    const char *number = arena_printf(scanner->arena, "%" PRId64, edit->after->limit);
    const size_t uses = count_number(before, number);

    for (size_t i = 0; i < blocks.count && i < 2; i++) {
        if (!strstr(before, blocks.items[i]))
            return false;
    }
    /* Otherwise a bare number, as in `range(20)`, only got a name. */
    return uses == 0 || count_number(blob_text(scanner, &edit->change->after), number) > uses;
}

/* Whether the change takes away a limit that was no higher, for this one to stand in its place. */
static bool succeeds_another(const struct edits *edits, int64_t limit)
{
    for (size_t i = 0; i < edits->count; i++) {
        const struct mention *old = edits->items[i].before;
        const struct mention *new = edits->items[i].after;

        if (old && old->standing == STANDING_SURE && old->number > 0 && old->number <= limit &&
            (!new || known_or(new->number, limit) == limit))
            return true;
    }
    return false;
}

static bool is_class_field(const struct mention *mention)
{
    return *mention->scope && !strchr(mention->scope, '.') && !*mention->callee &&
           text_equal(mention->key, mention->name);
}

/* An added limit overrides the default of its name, repeats a setting, or is the first. */
static void place_addition(struct base *base, const struct edit *edit, struct limit_edit *change)
{
    const struct mention *added = edit->after;
    const struct mentions settings = history_settings(&base->history, &base->tree, added->name);
    int64_t lowest_default = UNKNOWN;

    /* A call of one turn is a plain question to the model. */
    if (change->after <= 1 || edit->is_whole_file || !caps_old_code(&base->history.scanner, edit))
        return;
    for (size_t i = 0; i < settings.count; i++) {
        const struct mention *setting = &settings.items[i];
        const int64_t number = history_number(&base->history, &base->tree, setting);

        if (number == change->after && (setting->is_default || added->is_default))
            return;
        if (number > 0 && setting->is_default && !added->is_default)
            lowest_default = smaller_known(lowest_default, number);
        if (number > change->after && is_class_field(added) && is_class_field(setting))
            *ARRAY_PUSH(base->history.scanner.arena, &change->inherited) = number;
    }
    change->is_first_cap = true;
    if (lowest_default > change->after)
        change->before = lowest_default;
}

/* Its limit as the change found it, following names into other files. */
static int64_t limit_in(struct base *base, const struct mention *mention)
{
    return smaller_known(history_number(&base->history, &base->tree, mention), mention->cap);
}

/* A number that another line takes over has only moved, and a file's limits go with its work. */
static bool is_removal(const struct edits *edits, const struct edit *edit)
{
    const int64_t before = edit->before ? edit->before->limit : UNKNOWN;

    if (before <= 0 || edit->is_whole_file)
        return false;
    if (edit->after)
        return edit->after->number == 0;
    for (size_t i = 0; i < edits->count; i++) {
        if (edits->items[i].after && new_limit(edits, edits->items[i].after) == before)
            return false;
    }
    return true;
}

/* A constant and its uses are one limit. */
static void add_once(struct arena *arena, struct proposal *proposal, struct limit_edit edit)
{
    for (size_t i = 0; i < proposal->edits.count; i++) {
        const struct limit_edit *other = &proposal->edits.items[i];

        if (text_equal(other->mention->file, edit.mention->file) && other->line == edit.line &&
            other->before == edit.before && other->after == edit.after &&
            other->mention->line != edit.mention->line)
            return;
    }
    *ARRAY_PUSH(arena, &proposal->edits) = edit;
}

/* What an edit that removes nothing does to the limit. */
static void judge(struct base *base, const struct edits *edits, const struct edit *edit,
                  struct limit_edit *change)
{
    const struct mention *mention = edit->after;

    /* Where only a constant's number changed, the constant's line is the one in the diff. */
    if (!edit->before || !text_equal(edit->before->value, mention->value))
        change->line = mention->line;
    change->after = new_limit(edits, mention);
    if (!is_known(change->after) && mention->source && name_is_constant(mention->source))
        change->after = limit_in(base, mention);
    if (!is_known(change->after)) {
        /* A number that became a field is judged by the field's default, if that is lower. */
        const struct edit *feeder = feeder_of(&base->history.scanner, edits, edit);
        const int64_t number = known_or(feeder->after->limit, field_default(feeder));

        if (number > 0 && number < change->before) {
            change->after = number;
            change->feeder = feeder->after;
        }
    }
    if (!edit->before && !succeeds_another(edits, change->after))
        place_addition(base, edit, change);
    if (edit->before && is_known(change->after))
        change->before = limit_in(base, edit->before);
}

static void add_if_lower(struct base *base, const struct edits *edits, const struct edit *edit,
                         struct proposal *proposal)
{
    const struct mention *mention = edit->subject;
    struct limit_edit change = { mention->constant ? mention->constant_line : mention->line,
                                 mention, edit->before ? edit->before->limit : UNKNOWN, UNKNOWN,
                                 .is_removed = is_removal(edits, edit) };

    if (!change.is_removed) {
        if (!edit->after || is_echo(edits, edit) || is_extraction(edits, edit) ||
            replaces_override(edits, edit))
            return;
        judge(base, edits, edit, &change);
    }
    /* Zero and less turn a limit off. A number that became an expression may be lower. */
    const bool may_be_lower =
        is_known(change.after)
            ? change.after > 0 && (change.before <= 0 || change.after < change.before)
            : change.before > 0;

    if (mention->standing >= STANDING_POSSIBLE && may_be_lower)
        add_once(base->history.scanner.arena, proposal, change);
}

int proposal_read(struct arena *arena, const struct repo *repo,
                  const struct limit_settings *settings, struct proposal *proposal,
                  struct error *err)
{
    struct base base = { .history.scanner = { repo, arena, &settings->keys,
                                              .reads_large_files = true } };
    struct scanner *scanner = &base.history.scanner;
    struct repo_changes changes = { 0 };
    struct repo_trees trees = { 0 };

    if (settings->range ? repo_range_trees(repo, arena, settings->range, &trees, err) < 0
                        : repo_staged_changes(repo, arena, &changes, err) < 0)
        return -1;
    if (settings->range)
        changes = scanner_changes(scanner, &trees.before, &trees.after);
    else
        repo_has_commit(repo, "HEAD", &trees.before);
    base.tree = trees.before;
    const struct edits edits = edits_among(scanner, changes);

    *proposal = (struct proposal){ .missing = scanner->missing, .too_large = scanner->too_large };
    scanner->reads_large_files = false;
    if (edits.count > 0)
        history_read_base(&base.history, &base.tree, &edits);
    for (size_t i = 0; i < edits.count; i++)
        add_if_lower(&base, &edits, &edits.items[i], proposal);
    return scanner->problem ? error_set(err, "%s", scanner->problem) : 0;
}
