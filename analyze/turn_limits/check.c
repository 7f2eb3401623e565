/* `debrief check limits`: would past runs have fitted under the limits that a change sets? */
#include "analyze/analyze.h"
#include "analyze/turn_limits/turn_limits.h"

/* The share of runs that a recommended limit leaves out. */
static const double tolerated_share = 0.05;

/* The past runs that a change is judged by. */
struct precedent {
    struct runs runs;
    struct strings groups;
    bool is_sure; /* the setting is known to govern them */
};

/* That a setting governs a group, from the surest down. */
enum sign {
    SIGN_JOINED,
    SIGN_HAS_OLD_LIMIT,
    SIGN_WENT_THROUGH_IT, /* the change has been in force already */
    SIGN_NOTHING_AGAINST,
    SIGN_NONE
};

static bool ever_had(const struct group *group, int64_t limit)
{
    for (size_t i = 0; is_known(limit) && i < group->all.count; i++) {
        if (group->all.items[i]->limit == limit)
            return true;
    }
    return false;
}

static bool replaces(const struct limit_edit *edit, int64_t limit)
{
    for (size_t i = 0; i < edit->inherited.count; i++) {
        if (edit->inherited.items[i] == limit)
            return true;
    }
    return edit->before == limit;
}

static enum sign sign_of(const struct limit_edit *edit, const struct group *group)
{
    const struct mention *mention = edit->mention;
    const struct mention *setting = group->setting ? group->setting->mention : NULL;
    const enum role_fit fit = mention_role_fit(mention, group->role, group->path);
    const int64_t limit = group_limit(group);

    if (!analysis_repo(group->analysis, group->project))
        return SIGN_NONE;
    if (setting ? text_equal(setting->file, mention->file) && text_equal(setting->key, mention->key)
                : group_is_named(group, mention))
        return SIGN_JOINED;
    /* A reviewer may rightly have a lower limit than a coder, and an agent's file is its own. */
    if (fit == ROLE_OTHER ||
        (fit != ROLE_OWN && group->role && file_kind_of(mention->file) == FILE_AGENT))
        return SIGN_NONE;
    if (!is_known(limit))
        return group->is_workflow ? SIGN_NOTHING_AGAINST : SIGN_NONE;
    if (replaces(edit, limit))
        return SIGN_HAS_OLD_LIMIT;
    if (limit == edit->after && ever_had(group, edit->before))
        return SIGN_WENT_THROUGH_IT;
    /* Runs with a limit of their own say nothing of it, unless it is a new cap. */
    const bool has_own = !setting || LAST(group->all)->limit_basis == LIMIT_RECORDED ||
                         group_is_named(group, setting);
    const bool is_new_cap =
        (!is_known(edit->before) && is_known(mention->cap)) || (edit->is_first_cap && !has_own);

    return group->is_workflow && is_new_cap ? SIGN_NOTHING_AGAINST : SIGN_NONE;
}

/* The runs that the setting governs, by the surest sign that finds any. */
static struct precedent find_precedent(const struct limit_edit *edit, const struct groups *groups)
{
    struct precedent precedent = { 0 };

    for (enum sign sign = SIGN_JOINED; sign < SIGN_NONE && precedent.runs.count == 0; sign++) {
        precedent.is_sure = sign != SIGN_NOTHING_AGAINST;
        for (size_t i = 0; i < groups->count; i++) {
            const struct group *group = groups->items[i];

            if (sign_of(edit, group) != sign)
                continue;
            for (size_t j = 0; j < group->shown.count; j++)
                *ARRAY_PUSH(group->arena, &precedent.runs) = group->shown.items[j];
            strings_add(group->arena, &precedent.groups, group->name);
        }
    }
    return precedent;
}

static const char *describe_edit(struct arena *arena, const struct limit_edit *edit,
                                 const char *place)
{
    const struct mention *mention = edit->mention;
    const struct mention *feeder = edit->feeder;

    if (!is_known(edit->after))
        return arena_printf(arena, "this changes %s from %" PRId64 " to %s at %s", mention->key,
                            edit->before, mention->value, place);
    if (edit->before <= 0)
        return arena_printf(arena,
                            is_known(mention->cap) ? "this caps %s at %" PRId64 " at %s"
                                                   : "this sets %s to %" PRId64 " at %s",
                            mention->key, edit->after, place);
    if (feeder)
        place = arena_printf(arena, "%s, by default, through %s at %s:%" PRId64, place,
                             feeder->value, feeder->file, feeder->line);
    return arena_printf(arena, "this lowers %s from %" PRId64 " to %" PRId64 " at %s", mention->key,
                        edit->before, edit->after, place);
}

/* NULL if the runs can judge it. */
static const char *why_not_judged(const struct limit_edit *edit, const struct survival *needed)
{
    if (!is_known(edit->after))
        return "its value cannot be told from the change, so check where it comes from";
    if (needed->count == 0)
        return "no past runs are known to judge it by";
    if (edit->after > needed->longest && needed->cut_off > 0 &&
        survival_at(needed, edit->after).surviving > 0)
        return "no past run was allowed that many, so they cannot judge it";
    return NULL;
}

/* Fills in the finding, and tells whether the runs settle it. */
static bool judge(struct arena *arena, struct finding *finding, const struct limit_edit *edit,
                  const struct precedent *precedent)
{
    const struct advice advice = runs_advice(arena, &measure_of_turns, &precedent->runs);
    const struct survival *needed = &advice.needed;
    const char *what = describe_edit(arena, edit, finding->subject);
    const char *obstacle = why_not_judged(edit, needed);

    member_set_integer(finding->data, "new_limit", edit->after);
    member_set_integer(finding->data, "runs", needed->count);
    if (obstacle) {
        finding->title = arena_printf(arena, "%s; %s", what, obstacle);
        return false;
    }
    const double share = shortfall_at(needed, edit->after).share;

    member_set_real(finding->data, "share_needing_more", share);
    member_set_integer(finding->data, "recommended_limit", advice.limit);
    finding->is_suspected = !precedent->is_sure;
    finding->title =
        arena_printf(arena, "%s; %s of %s needed more", what, phrase_percent(arena, share),
                     phrase_count(arena, needed->count, "past run"));
    finding->summary = arena_printf(arena, "Judged by %s: %s needed more.",
                                    phrase_list(arena, &precedent->groups, 3),
                                    shortfall_phrase(arena, needed, edit->after));
    finding->fix = advice_sentence(arena, &advice);
    if (share <= tolerated_share)
        return true;
    /* A setting in new code may be for other work than any that has run. */
    if (!precedent->is_sure && !is_known(edit->before) && !is_known(edit->mention->cap) &&
        !edit->is_first_cap)
        return false;
    finding->severity = SEVERITY_ERROR;
    return true;
}

static void report(struct analysis *analysis, const struct limit_edit *edit,
                   const struct groups *groups)
{
    struct arena *arena = analysis->arena;
    const struct mention *mention = edit->mention;
    const char *place = arena_printf(arena, "%s:%" PRId64, mention->file, edit->line);
    const struct precedent precedent = find_precedent(edit, groups);

    if (mention->standing != STANDING_SURE && !precedent.is_sure)
        return;
    struct finding *finding = analysis_add_finding(
        analysis, edit->is_removed ? "turn-limit-removed" : "turn-limit-lowered",
        analysis->repo->name, place);

    finding->subject = place;
    member_set_text(finding->data, "key", mention->key);
    member_set_integer(finding->data, "old_limit", edit->before);
    finding_add_evidence(arena, finding, mention->file, edit->line, NULL);
    if (edit->is_removed) {
        finding->weight = -1; /* a lowered limit comes first */
        finding->title = arena_printf(arena,
                                      "this removes %s, which was %" PRId64
                                      ", at %s; runs get the agent's default, or no limit",
                                      mention->key, edit->before, place);
        finding->fix = arena_printf(
            arena, "Keep %s at %" PRId64 " or more, so that a run which never ends is stopped.",
            mention->key, edit->before);
    }
    /* What holds in place of a removed limit is not in the change, so past runs cannot judge it. */
    if (edit->is_removed || !judge(arena, finding, edit, &precedent))
        analysis_cannot_tell(analysis, arena_printf(arena, "whether %s at %s allows enough turns",
                                                    mention->key, place));
}

static void give_up(const struct analysis *analysis, const char *what)
{
    analysis_cannot_tell(analysis, what);
    analysis->results->verdict = arena_printf(analysis->arena, "cannot tell %s", what);
}

static int check(struct analysis *analysis, struct error *err)
{
    struct arena *arena = analysis->arena;
    const struct limit_settings *settings = &analysis->settings->limits;
    struct proposal proposal;
    struct groups groups = { 0 };

    if (analysis->repo_problem) {
        give_up(analysis, arena_printf(arena, "what changes: %s", analysis->repo_problem));
        return 0;
    }
    if (!analysis->repo)
        return error_usage(
            err, "'check limits' needs a git repository; run it in one, or name it with --repo");
    if (proposal_read(arena, analysis->repo, settings, &proposal, err) < 0)
        return -1;
    analysis->results->verdict = arena_printf(arena, "%s lowers no turn limit",
                                              text_or(settings->range, "the staged change"));
    if (proposal.missing.count > 0)
        give_up(analysis, arena_printf(arena, "what changes in %s: this clone lacks the content",
                                       phrase_list(arena, &proposal.missing, 3)));
    if (proposal.too_large.count > 0)
        give_up(analysis, arena_printf(arena, "what changes in %s: too large to read",
                                       phrase_list(arena, &proposal.too_large, 3)));
    if (proposal.edits.count == 0)
        return 0;
    if (groups_load(analysis, &measure_of_turns, &groups, err) < 0)
        return -1;
    groups_configure(analysis, &groups);
    for (size_t i = 0; i < proposal.edits.count; i++)
        report(analysis, &proposal.edits.items[i], &groups);
    results_rank_findings(analysis->results);
    if (analysis->results->findings.count > 0)
        analysis->results->verdict = analysis->results->findings.items[0]->title;
    return 0;
}

int analyze_check_limits(sqlite3 *db, const struct settings *settings, struct results *results,
                         struct error *err)
{
    return analysis_run(db, settings, results, "turn-limits", check, err);
}
