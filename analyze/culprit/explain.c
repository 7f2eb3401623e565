/* Putting the result of the search into a finding. */
#include "analyze/culprit/culprit.h"
#include "base/member.h"
#include "base/phrase.h"

enum {
    MOST_PLACES_NAMED = 5
};

static bool is_same_key(const struct mention *a, const struct mention *b)
{
    return text_equal(a->file, b->file) && text_equal(a->key, b->key);
}

/* "changed max_turns from 50 to 10" */
static const char *change_of(struct arena *arena, const struct suspect *suspect)
{
    if (!suspect->site.value)
        return arena_printf(arena, "removed %s = %s", suspect->site.key, suspect->old_value);
    if (!suspect->old_value)
        return arena_printf(arena, "added %s = %s", suspect->site.key, suspect->site.value);
    return arena_printf(arena, "changed %s from %s to %s", suspect->site.key, suspect->old_value,
                        suspect->site.value);
}

/* Where both values are plain numbers, the reason begins by repeating them. */
static const char *what_reason_adds(struct arena *arena, const struct suspect *suspect)
{
    const char *repeated =
        arena_printf(arena, "it lowers the limit from %s to %s", text_or(suspect->old_value, ""),
                     text_or(suspect->site.value, ""));

    if (text_starts_with(suspect->reason, repeated) && suspect->reason[strlen(repeated)] == ',')
        return suspect->reason + strlen(repeated);
    return arena_printf(arena, ": %s", suspect->reason);
}

/* The line as it is today if the suspect's value is still there; else as the commit left it. */
static int64_t line_to_fix(const struct culprit *culprit)
{
    const struct mention *then = &culprit->suspects.items[0].site;
    const struct mention *now = NULL;

    for (size_t i = 0; i < culprit->leftovers.count; i++) {
        const struct mention *site = &culprit->leftovers.items[i];

        if (is_same_key(site, then) && text_equal(site->value, then->value) &&
            (!now || llabs(site->line - then->line) < llabs(now->line - then->line)))
            now = site;
    }
    return now ? now->line : then->line;
}

/* Spelt as the file's language has it, since a space or a wrong sign would break a paste. */
static const char *setting_line(struct arena *arena, char sign, const struct mention *site,
                                const char *value)
{
    const enum syntax syntax = file_syntax_of(site->file);
    const char *dot = strrchr(site->key, '.');
    const char *name = dot ? dot + 1 : site->key;

    if (name[0] == '-' || site->is_command)
        return arena_printf(arena, "%c %s %s", sign, name, value);
    if (text_ends_with(site->file, ".json"))
        return arena_printf(arena, "%c \"%s\": %s", sign, name, value);
    if (syntax == SYNTAX_YAML || syntax == SYNTAX_MARKDOWN)
        return arena_printf(arena, "%c %s: %s", sign, name, value);
    if (syntax == SYNTAX_SHELL)
        return arena_printf(arena, "%c %s=%s", sign, name, value);
    return arena_printf(arena, "%c %s = %s", sign, site->key, value);
}

static void point_fix(struct arena *arena, struct finding *finding, const struct culprit *culprit)
{
    const struct mention *site = &culprit->suspects.items[0].site;
    const char *value = culprit->suspects.items[0].old_value;
    struct strings lines = { 0 };

    if (!value && is_known(culprit->old_limit))
        value = arena_printf(arena, "%" PRId64, culprit->old_limit);
    if (site->value)
        strings_add(arena, &lines, setting_line(arena, '-', site, site->value));
    if (value)
        strings_add(arena, &lines, setting_line(arena, '+', site, value));
    finding->snippet = strings_join(arena, &lines, "\n");
    finding->fix = arena_printf(arena, "%s The line to change is %s:%" PRId64 ".", finding->fix,
                                site->file, line_to_fix(culprit));
}

static void name_commit(struct arena *arena, struct finding *finding, const struct culprit *culprit)
{
    const struct suspect *suspect = &culprit->suspects.items[0];
    const struct mention *site = &suspect->site;
    const char *hash = phrase_hash(arena, suspect->commit);
    struct prose text = { arena };

    prose_add(&text, "%s %s (“%s”, %s)%s %s at %s:%" PRId64 "%s.",
              culprit->is_found ? "Commit" : "Possibly commit", hash, suspect->subject,
              timestamp_date(arena, suspect->time_ms, ZONE_UTC), culprit->is_found ? "" : ", which",
              change_of(arena, suspect), site->file, site->line, what_reason_adds(arena, suspect));
    if (culprit->fix_commit)
        prose_add(&text, "Commit %s put %s back.", phrase_hash(arena, culprit->fix_commit),
                  culprit->leftovers.count > 0 ? "that line" : "it");
    if (finding->cause)
        prose_add(&text, "%s", finding->cause);
    finding->cause = prose_sentences(&text);
    finding->culprit = (struct evidence){ site->file, site->line };
    finding_add_evidence(arena, finding, site->file, site->line,
                         arena_printf(arena, "commit %s %s", hash, change_of(arena, suspect)));
    /* After a fix, the line is no longer there to be changed. */
    if (!finding->is_resolved && culprit->is_found && !culprit->fix_commit)
        point_fix(arena, finding, culprit);
}

static void add_leftovers(struct arena *arena, struct finding *finding,
                          const struct culprit *culprit, bool is_after_fix)
{
    json_t *leftovers = member_add_array(finding->data, "leftovers");
    struct strings places = { 0 };
    /* Until someone tries a fix, the one line to change mends all that follows from it. */
    const bool is_one_change = finding->snippet && !is_after_fix;

    for (size_t i = 0; i < culprit->leftovers.count; i++) {
        const struct mention *site = &culprit->leftovers.items[i];
        const struct mention *suspect = &culprit->suspects.items[0].site;
        json_t *leftover = array_add_object(leftovers);

        member_set_text(leftover, "file", site->file);
        member_set_integer(leftover, "line", site->line);
        if (is_one_change && (text_equal(site->source, suspect->key) ||
                              (is_same_key(site, suspect) && site->line == suspect->line)))
            continue;
        strings_add(arena, &places, arena_printf(arena, "%s:%" PRId64, site->file, site->line));
        finding_add_evidence(
            arena, finding, site->file, site->line,
            arena_printf(arena, "%s is still set from %s", site->key, site->value));
    }
    if (places.count > 0)
        finding->fix = arena_printf(arena, "%s %s limit is still set from the same value at %s.",
                                    finding->fix, finding->is_resolved ? "But the" : "The",
                                    phrase_list(arena, &places, MOST_PLACES_NAMED));
}

void culprit_explain(struct arena *arena, struct finding *finding, const struct culprit *culprit,
                     bool is_after_fix)
{
    json_t *suspects = member_add_array(finding->data, "suspects");

    for (size_t i = 0; i < culprit->suspects.count; i++) {
        const struct suspect *suspect = &culprit->suspects.items[i];
        json_t *entry = array_add_object(suspects);

        member_set_text(entry, "commit", suspect->commit);
        member_set_text(entry, "file", suspect->site.file);
        member_set_integer(entry, "line", suspect->site.line);
        member_set_text(entry, "key", suspect->site.key);
        member_set_text(entry, "old", suspect->old_value);
        member_set_text(entry, "new", suspect->site.value);
        member_set_text(entry, "subject", suspect->subject);
        member_set_time(entry, "time", suspect->time_ms);
        member_set_text(entry, "reason", suspect->reason);
    }
    member_set_text(finding->data, "fix_commit", culprit->fix_commit);
    member_set_text(finding->data, "blame_note", culprit->note);
    if (culprit->note)
        finding->cause = finding->cause
                             ? arena_printf(arena, "%s %s", finding->cause, culprit->note)
                             : culprit->note;
    if (culprit->suspects.count > 0)
        name_commit(arena, finding, culprit);
    add_leftovers(arena, finding, culprit, is_after_fix);
}
