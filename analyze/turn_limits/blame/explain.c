/* Putting the result of the search for a commit into a finding. */
#include "analyze/turn_limits/blame/blame.h"
#include "analyze/turn_limits/source/file_kind.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

static void add_data(struct finding *finding, const struct blame *blame)
{
    json_t *suspects = member_add_array(finding->data, "suspects");

    for (size_t i = 0; i < blame->suspects.count; i++) {
        const struct suspect *suspect = &blame->suspects.items[i];
        json_t *entry = array_add_object(suspects);

        if (i == 0)
            finding->culprit = (struct evidence){ suspect->file, suspect->line };
        member_set_text(entry, "commit", suspect->commit);
        member_set_text(entry, "file", suspect->file);
        member_set_integer(entry, "line", suspect->line);
        member_set_text(entry, "key", suspect->key);
        member_set_text(entry, "old", suspect->old_value);
        member_set_text(entry, "new", suspect->new_value);
        member_set_text(entry, "subject", suspect->subject);
        member_set_time(entry, "time", suspect->time_ms);
        member_set_text(entry, "reason", suspect->reason);
    }
    member_set_text(finding->data, "fix_commit", blame->fix_commit);
    member_set_text(finding->data, "blame_note", blame->note);
}

/* "changed max_turns from 50 to 10" */
static const char *change_of(struct arena *arena, const struct suspect *suspect)
{
    if (!suspect->new_value)
        return arena_printf(arena, "removed %s = %s", suspect->key, suspect->old_value);
    if (!suspect->old_value)
        return arena_printf(arena, "added %s = %s", suspect->key, suspect->new_value);
    return arena_printf(arena, "changed %s from %s to %s", suspect->key, suspect->old_value,
                        suspect->new_value);
}

/* Where both values are plain numbers, the reason begins by repeating them. */
static const char *what_reason_adds(struct arena *arena, const struct suspect *suspect)
{
    const char *repeated =
        arena_printf(arena, "it lowers the limit from %s to %s", text_or(suspect->old_value, ""),
                     text_or(suspect->new_value, ""));

    if (text_starts_with(suspect->reason, repeated) && suspect->reason[strlen(repeated)] == ',')
        return suspect->reason + strlen(repeated);
    return arena_printf(arena, ": %s", suspect->reason);
}

static const char *accusation(struct arena *arena, const struct blame *blame)
{
    const struct suspect *suspect = &blame->suspects.items[0];
    struct buf text = { 0 };

    buf_printf(&text, "%s %s (“%s”, %s)%s %s at %s:%" PRId64 "%s.",
               suspect->is_strong ? "Commit" : "Possibly commit",
               phrase_hash(arena, suspect->commit), suspect->subject,
               timestamp_date(arena, suspect->time_ms, ZONE_UTC),
               suspect->is_strong ? "" : ", which", change_of(arena, suspect), suspect->file,
               suspect->line, what_reason_adds(arena, suspect));
    if (blame->fix_commit)
        buf_printf(&text, " Commit %s put %s back.", phrase_hash(arena, blame->fix_commit),
                   blame->leftovers.count > 0 ? "that line" : "it");
    return buf_finish(&text, arena);
}

static const char *in_front(struct arena *arena, const char *sentence, const char *rest)
{
    return rest && *rest ? arena_printf(arena, "%s %s", sentence, rest) : sentence;
}

/* The line as it is today if the suspect's value is still there; else as the commit left it. */
static struct limit_site site_to_fix(const struct blame *blame)
{
    const struct suspect *suspect = &blame->suspects.items[0];
    struct limit_site site = { suspect->file, suspect->line, suspect->key, suspect->new_value };
    int64_t nearest = INT64_MAX;

    for (size_t i = 0; i < blame->leftovers.count; i++) {
        const struct limit_site *leftover = &blame->leftovers.items[i];
        const int64_t distance = llabs(leftover->line - suspect->line);

        if (text_equal(leftover->file, site.file) && text_equal(leftover->key, site.key) &&
            text_equal(leftover->value, site.value) && distance < nearest) {
            nearest = distance;
            site.line = leftover->line;
        }
    }
    return site;
}

/* Spelt as the file's language has it, since a space or a wrong sign would break a paste. */
static const char *setting_line(struct arena *arena, char sign, const struct limit_site *site,
                                const char *value)
{
    const enum syntax syntax = file_syntax_of(site->file);
    const char *dot = strrchr(site->key, '.');
    const char *name = dot ? dot + 1 : site->key;

    if (name[0] == '-')
        return arena_printf(arena, "%c %s %s", sign, name, value);
    if (text_ends_with(site->file, ".json"))
        return arena_printf(arena, "%c \"%s\": %s", sign, name, value);
    if (syntax == SYNTAX_YAML || syntax == SYNTAX_MARKDOWN)
        return arena_printf(arena, "%c %s: %s", sign, name, value);
    if (syntax == SYNTAX_SHELL)
        return arena_printf(arena, "%c %s=%s", sign, name, value);
    return arena_printf(arena, "%c %s = %s", sign, site->key, value);
}

static void point_fix(struct arena *arena, struct finding *finding, const struct blame *blame)
{
    const struct limit_site site = site_to_fix(blame);
    const char *value = blame->suspects.items[0].old_value;
    struct strings lines = { 0 };

    if (!value && is_known(blame->old_limit))
        value = arena_printf(arena, "%" PRId64, blame->old_limit);
    if (site.value)
        strings_add(arena, &lines, setting_line(arena, '-', &site, site.value));
    if (value)
        strings_add(arena, &lines, setting_line(arena, '+', &site, value));
    finding->snippet = strings_join(arena, &lines, "\n");
    finding->fix = in_front(
        arena, text_or(finding->fix, "Undo the change."),
        arena_printf(arena, "The line to change is %s:%" PRId64 ".", site.file, site.line));
}

void blame_explain(struct analysis *analysis, struct finding *finding, const struct blame *blame)
{
    struct arena *arena = analysis->arena;

    add_data(finding, blame);
    if (blame->note)
        finding->cause =
            finding->cause ? in_front(arena, finding->cause, blame->note) : blame->note;
    if (blame->suspects.count == 0)
        return;
    const struct suspect *suspect = &blame->suspects.items[0];

    finding->cause = in_front(arena, accusation(arena, blame), finding->cause);
    finding_add_evidence(arena, finding, suspect->file, suspect->line,
                         arena_printf(arena, "commit %s %s", phrase_hash(arena, suspect->commit),
                                      change_of(arena, suspect)));
    /* After a fix, the line is no longer there to be changed. */
    if (!finding->is_resolved && suspect->is_strong && !blame->fix_commit)
        point_fix(arena, finding, blame);
}
