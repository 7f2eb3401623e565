/* `debrief check limits`: would past runs have fitted under the limits that a change sets? */
#include "analyze/analysis.h"
#include "analyze/analyze.h"
#include "analyze/turn_limits/turn_limits.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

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

static bool ever_had(const struct run_group *group, int64_t limit)
{
    for (size_t i = 0; is_known(limit) && i < group->all.count; i++) {
        if (group->all.items[i]->limit == limit)
            return true;
    }
    return false;
}

static bool is_joined(const struct analysis *analysis, const struct mention *mention,
                      const struct run_group *group)
{
    if (!group->setting)
        return run_group_is_named(analysis, group, mention);
    return text_equal(group->setting->mention->file, mention->file) &&
           text_equal(group->setting->mention->key, mention->key);
}

/* A reviewer may rightly have a lower limit than a coder, and an agent's file is for that agent. */
static bool is_for_another_role(const struct mention *mention, const struct run_group *group)
{
    const enum role_fit fit = mention_role_fit(mention, group->role, group->path);

    return fit == ROLE_OTHER ||
           (fit != ROLE_OWN && group->role && file_kind_of(mention->file) == FILE_AGENT);
}

/* Whether its limit is on record, or that of a setting which is named for it. */
static bool has_own_limit(const struct analysis *analysis, const struct run_group *group)
{
    if (!group->setting)
        return is_known(run_group_limit(group));
    return runs_last(&group->all)->limit_basis == LIMIT_RECORDED ||
           run_group_is_named(analysis, group, group->setting->mention);
}

static bool replaces(const struct limit_edit *edit, int64_t limit)
{
    for (size_t i = 0; i < edit->inherited.count; i++) {
        if (edit->inherited.items[i] == limit)
            return true;
    }
    return edit->before == limit;
}

static enum sign sign_of(const struct analysis *analysis, const struct limit_edit *edit,
                         const struct run_group *group)
{
    const int64_t limit = run_group_limit(group);

    if (!analysis_repo(analysis, group->project))
        return SIGN_NONE;
    if (is_joined(analysis, edit->mention, group))
        return SIGN_JOINED;
    if (is_for_another_role(edit->mention, group))
        return SIGN_NONE;
    if (is_known(limit) && replaces(edit, limit))
        return SIGN_HAS_OLD_LIMIT;
    if (is_known(limit) && limit == edit->after && ever_had(group, edit->before))
        return SIGN_WENT_THROUGH_IT;
    /* Runs that are known to have another limit say nothing of it, unless it is a new cap. */
    const bool is_new_cap = !is_known(edit->before) && is_known(edit->mention->cap);
    const bool may_apply =
        !is_known(limit) || is_new_cap || (edit->is_first_cap && !has_own_limit(analysis, group));

    return run_group_is_workflow(group) && may_apply ? SIGN_NOTHING_AGAINST : SIGN_NONE;
}

/* The runs that the setting governs, by the surest sign that finds any. */
static struct precedent find_precedent(const struct analysis *analysis,
                                       const struct limit_edit *edit,
                                       const struct run_groups *groups)
{
    struct precedent precedent = { 0 };

    for (enum sign sign = SIGN_JOINED; sign < SIGN_NONE && precedent.runs.count == 0; sign++) {
        precedent.is_sure = sign != SIGN_NOTHING_AGAINST;
        for (size_t i = 0; i < groups->count; i++) {
            const struct run_group *group = groups->items[i];

            if (sign_of(analysis, edit, group) != sign)
                continue;
            for (size_t j = 0; j < group->shown.count; j++)
                *ARRAY_PUSH(analysis->arena, &precedent.runs) = group->shown.items[j];
            strings_add(analysis->arena, &precedent.groups, run_group_name(analysis, group));
        }
    }
    return precedent;
}

static const char *describe_edit(struct arena *arena, const struct limit_edit *edit,
                                 const char *place)
{
    const struct mention *mention = edit->mention;

    if (!is_known(edit->after))
        return arena_printf(arena, "this changes %s from %" PRId64 " to %s at %s", mention->key,
                            edit->before, mention->value, place);
    if (edit->feeder)
        return arena_printf(arena,
                            "this lowers %s from %" PRId64 " to %" PRId64
                            " at %s, by default, through %s at %s:%" PRId64,
                            mention->key, edit->before, edit->after, place, edit->feeder->value,
                            edit->feeder->file, edit->feeder->line);
    if (edit->before <= 0)
        return arena_printf(arena, "this %s %s %s %" PRId64 " at %s",
                            is_known(mention->cap) ? "caps" : "sets", mention->key,
                            is_known(mention->cap) ? "at" : "to", edit->after, place);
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
static bool judge(const struct analysis *analysis, struct finding *finding,
                  const struct limit_edit *edit, const struct run_groups *groups)
{
    struct arena *arena = analysis->arena;
    const struct precedent precedent = find_precedent(analysis, edit, groups);
    const struct advice advice = runs_advice(arena, &measure_of_turns, &precedent.runs);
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
    finding->is_suspected = !precedent.is_sure;
    finding->title =
        arena_printf(arena, "%s; %s of %s needed more", what, phrase_percent(arena, share),
                     phrase_count(arena, needed->count, "past run"));
    finding->summary = arena_printf(arena, "Judged by %s: %s needed more.",
                                    phrase_list(arena, &precedent.groups, 3),
                                    shortfall_phrase(arena, needed, edit->after));
    finding->fix = advice_sentence(arena, &advice);
    if (share <= tolerated_share)
        return true;
    /* A setting in new code may be for other work than any that has run. */
    if (!precedent.is_sure && !is_known(edit->before) && !is_known(edit->mention->cap) &&
        !edit->is_first_cap)
        return false;
    finding->severity = SEVERITY_ERROR;
    return true;
}

static void describe_removal(struct arena *arena, struct finding *finding,
                             const struct limit_edit *edit)
{
    finding->weight = -1; /* a lowered limit comes first */
    finding->title = arena_printf(arena,
                                  "this removes %s, which was %" PRId64
                                  ", at %s; runs get the agent's default, or no limit",
                                  edit->mention->key, edit->before, finding->subject);
    finding->fix = arena_printf(
        arena, "Keep %s at %" PRId64 " or more, so that a run which never ends is stopped.",
        edit->mention->key, edit->before);
}

static void report(struct analysis *analysis, const struct limit_edit *edit,
                   const struct run_groups *groups)
{
    struct arena *arena = analysis->arena;
    const struct mention *mention = edit->mention;
    const char *place = arena_printf(arena, "%s:%" PRId64, mention->file, edit->line);

    if (mention->standing != STANDING_SURE && !find_precedent(analysis, edit, groups).is_sure)
        return;
    struct finding *finding = analysis_add_finding(
        analysis, edit->is_removed ? "turn-limit-removed" : "turn-limit-lowered",
        analysis->repo->name, place);

    finding->subject = place;
    member_set_text(finding->data, "key", mention->key);
    member_set_integer(finding->data, "old_limit", edit->before);
    finding_add_evidence(arena, finding, mention->file, edit->line, NULL);
    if (edit->is_removed)
        describe_removal(arena, finding, edit);
    /* What holds in place of a removed limit is not in the change, so past runs cannot judge it. */
    if (edit->is_removed || !judge(analysis, finding, edit, groups))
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
    const struct limit_settings *settings = &analysis->settings->limits;
    struct proposal proposal;
    struct run_groups groups = { 0 };

    if (analysis->repo_problem) {
        give_up(analysis,
                arena_printf(analysis->arena, "what changes: %s", analysis->repo_problem));
        return 0;
    }
    if (!analysis->repo)
        return error_usage(
            err, "'check limits' needs a git repository; run it in one, or name it with --repo");
    if (proposal_read(analysis->arena, analysis->repo, settings, &proposal, err) < 0)
        return -1;
    analysis->results->verdict = arena_printf(analysis->arena, "%s lowers no turn limit",
                                              text_or(settings->range, "the staged change"));
    if (proposal.missing.count > 0)
        give_up(analysis,
                arena_printf(analysis->arena, "what changes in %s: this clone lacks the content",
                             phrase_list(analysis->arena, &proposal.missing, 3)));
    if (proposal.too_large.count > 0)
        give_up(analysis, arena_printf(analysis->arena, "what changes in %s: too large to read",
                                       phrase_list(analysis->arena, &proposal.too_large, 3)));
    if (proposal.edits.count == 0)
        return 0;
    if (run_groups_load(analysis, &measure_of_turns, &groups, err) < 0)
        return -1;
    run_groups_configure(analysis, &groups);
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
