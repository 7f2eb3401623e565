/* `debrief check limits`: would past runs have fitted under the limits that a change sets? */
#include "analyze/analyze.h"
#include "analyze/setup.h"
#include "analyze/turn_limits/advice.h"
#include "analyze/turn_limits/blame/role.h"
#include "analyze/turn_limits/configured.h"
#include "analyze/turn_limits/source/file_kind.h"
#include "analyze/turn_limits/source/proposal.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

/* The share of runs that a recommended limit leaves out. */
static const double tolerated_share = 0.05;

struct precedent {
    struct runs runs;
    struct strings groups;
    bool is_sure; /* the setting is known to govern them */
};

static void add_group(const struct analysis *analysis, struct precedent *precedent,
                      const struct run_group *group)
{
    for (size_t i = 0; i < group->shown.count; i++)
        *ARRAY_PUSH(analysis->arena, &precedent->runs) = group->shown.items[i];
    strings_add(analysis->arena, &precedent->groups, run_group_name(analysis, group));
}

static bool is_governed(const struct analysis *analysis, const struct limit_edit *edit,
                        const struct run_group *group)
{
    if (group->setting)
        return text_equal(group->setting->file, edit->file) &&
               text_equal(group->setting->key, edit->mention->key);
    return configured_names_group(analysis, edit->file, edit->mention->key, group);
}

static bool had_that_limit(const struct analysis *analysis, const struct limit_edit *edit,
                           const struct run_group *group)
{
    (void)analysis;
    return is_known(edit->before) && run_group_limit(group) == edit->before;
}

/* For a change that has been in force already, so that the latest runs have its value. */
static bool went_through_it(const struct analysis *analysis, const struct limit_edit *edit,
                            const struct run_group *group)
{
    (void)analysis;
    if (!is_known(edit->after) || run_group_limit(group) != edit->after)
        return false;
    for (size_t i = 0; is_known(edit->before) && i < group->all.count; i++) {
        if (group->all.items[i]->limit == edit->before)
            return true;
    }
    return false;
}

/* A subagent's group, or one that is known to have another limit, says nothing of this one. */
static bool might_be_governed(const struct analysis *analysis, const struct limit_edit *edit,
                              const struct run_group *group)
{
    (void)analysis;
    if (text_equal(group->path, "subagent") ||
        (runs_first(&group->all)->is_from_transcript && !group->path))
        return false;
    return !is_known(run_group_limit(group)) ||
           (!is_known(edit->before) && is_known(edit->mention->cap));
}

/* A reviewer may rightly have a lower limit than a coder, and an agent's file is for that agent. */
static bool is_for_another_role(const struct limit_edit *edit, const struct run_group *group)
{
    const struct blame_question runs = { group->project, group->role, group->path };
    const struct edit place = { edit->file, .after = edit->mention };
    const enum role_fit fit = blame_role_fit(&runs, &place);

    return fit == ROLE_OTHER ||
           (fit != ROLE_OWN && group->role && file_kind_of(edit->file) == FILE_AGENT);
}

/* The runs that the setting governs, by the surest sign that finds any. */
static struct precedent find_precedent(const struct analysis *analysis,
                                       const struct limit_edit *edit,
                                       const struct run_groups *groups)
{
    static bool (*const signs[])(const struct analysis *, const struct limit_edit *,
                                 const struct run_group *) = { is_governed, had_that_limit,
                                                               went_through_it, might_be_governed };
    struct precedent precedent = { 0 };

    for (size_t sign = 0; sign < COUNT_OF(signs) && precedent.runs.count == 0; sign++) {
        precedent.is_sure = signs[sign] != might_be_governed;
        for (size_t i = 0; i < groups->count; i++) {
            const struct run_group *group = groups->items[i];

            if (analysis_repo(analysis, group->project) && signs[sign](analysis, edit, group) &&
                (signs[sign] == is_governed || !is_for_another_role(edit, group)))
                add_group(analysis, &precedent, group);
        }
    }
    return precedent;
}

static const char *describe_edit(struct arena *arena, const struct limit_edit *edit)
{
    const struct mention *mention = edit->mention;
    const char *place = arena_printf(arena, "%s:%" PRId64, edit->file, edit->line);

    if (!is_known(edit->after))
        return arena_printf(arena, "this changes %s from %" PRId64 " to %s at %s", mention->key,
                            edit->before, mention->value, place);
    if (edit->feeder)
        return arena_printf(arena,
                            "this lowers %s from %" PRId64 " to %" PRId64
                            " at %s, by default, through %s at %s:%" PRId64,
                            mention->key, edit->before, edit->after, place, edit->feeder->value,
                            edit->feeder_file, edit->feeder->line);
    if (edit->before <= 0)
        return arena_printf(arena, "this %s %s %s %" PRId64 " at %s",
                            is_known(mention->cap) ? "caps" : "sets", mention->key,
                            is_known(mention->cap) ? "at" : "to", edit->after, place);
    return arena_printf(arena, "this lowers %s from %" PRId64 " to %" PRId64 " at %s", mention->key,
                        edit->before, edit->after, place);
}

static void doubt(const struct analysis *analysis, const struct limit_edit *edit,
                  const struct finding *finding)
{
    analysis_cannot_tell(analysis,
                         arena_printf(analysis->arena, "whether %s at %s allows enough turns",
                                      edit->mention->key, finding->subject));
}

static const char *judge(const struct analysis *analysis, struct finding *finding,
                         const struct limit_edit *edit, const struct precedent *precedent)
{
    struct arena *arena = analysis->arena;
    const struct advice advice = advise(arena, &precedent->runs);
    const struct survival *needed = &advice.needed;

    member_set_integer(finding->data, "runs", needed->count);
    if (!is_known(edit->after))
        return "its value cannot be told from the change, so check where it comes from";
    if (needed->count == 0)
        return "no past runs are known to judge it by";
    if (edit->after > needed->longest && needed->cut_off > 0 &&
        survival_at(needed, edit->after).surviving > 0)
        return "no past run was allowed that many, so they cannot judge it";
    const double share = shortfall_at(needed, edit->after).share;

    member_set_real(finding->data, "share_needing_more", share);
    member_set_integer(finding->data, "recommended_limit", advice.limit);
    /* A setting that is new may be for other work than any that has run. */
    if (share > tolerated_share &&
        (precedent->is_sure || is_known(edit->before) || is_known(edit->mention->cap)))
        finding->severity = SEVERITY_ERROR;
    else if (share > tolerated_share)
        doubt(analysis, edit, finding);
    finding->is_suspected = !precedent->is_sure;
    finding->summary = arena_printf(arena, "Judged by %s: %s needed more.",
                                    phrase_list(arena, &precedent->groups, 3),
                                    shortfall_phrase(arena, needed, edit->after, "run"));
    finding->fix = advice_sentence(arena, &advice);
    return arena_printf(arena, "%s of %s needed more", phrase_percent(arena, share),
                        phrase_count(arena, needed->count, "past run"));
}

static void report(struct analysis *analysis, const struct limit_edit *edit,
                   const struct run_groups *groups)
{
    struct arena *arena = analysis->arena;
    const struct precedent precedent = find_precedent(analysis, edit, groups);
    const char *key = arena_printf(arena, "%s:%" PRId64, edit->file, edit->line);
    struct finding *finding =
        analysis_add_finding(analysis, "turn-limit-lowered", analysis->repo->name, key);

    finding->subject = key;
    member_set_text(finding->data, "key", edit->mention->key);
    member_set_integer(finding->data, "old_limit", edit->before);
    member_set_integer(finding->data, "new_limit", edit->after);
    finding->title = arena_printf(arena, "%s; %s", describe_edit(arena, edit),
                                  judge(analysis, finding, edit, &precedent));
    if (!member_exists(finding->data, "share_needing_more"))
        doubt(analysis, edit, finding);
    finding_add_evidence(arena, finding, edit->file, edit->line, NULL);
}

/* What holds in its place is not in the change, so past runs cannot judge it. */
static void report_removal(struct analysis *analysis, const struct limit_edit *edit)
{
    struct arena *arena = analysis->arena;
    const char *key = arena_printf(arena, "%s:%" PRId64, edit->file, edit->line);
    struct finding *finding =
        analysis_add_finding(analysis, "turn-limit-removed", analysis->repo->name, key);

    finding->subject = key;
    finding->weight = -1; /* a lowered limit comes first */
    finding->title = arena_printf(arena,
                                  "this removes %s, which was %" PRId64
                                  ", at %s; runs get the agent's default, or no limit",
                                  edit->mention->key, edit->before, key);
    finding->fix = "Check that the default is enough, and that a run which never ends is stopped.";
    doubt(analysis, edit, finding);
    member_set_text(finding->data, "key", edit->mention->key);
    member_set_integer(finding->data, "old_limit", edit->before);
    finding_add_evidence(arena, finding, edit->file, edit->line, NULL);
}

static void give_up(const struct analysis *analysis, const char *what)
{
    analysis_cannot_tell(analysis, what);
    analysis->results->verdict = arena_printf(analysis->arena, "cannot tell %s", what);
}

static int check(struct analysis *analysis, struct error *err)
{
    const struct limit_settings *settings = &analysis->settings->limits;
    struct scanner scanner = { analysis->repo, analysis->arena, &settings->keys };
    struct limit_edits edits = { 0 };
    struct run_groups groups = { 0 };
    struct configured_limits limits;

    if (analysis->repo_problem) {
        give_up(analysis,
                arena_printf(analysis->arena, "what changes: %s", analysis->repo_problem));
        return 0;
    }
    if (!analysis->repo)
        return error_usage(
            err, "'check limits' needs a git repository; run it in one, or name it with --repo");
    if (proposal_lowered_limits(&scanner, settings->range, &edits, err) < 0)
        return -1;
    analysis->results->verdict = arena_printf(analysis->arena, "%s lowers no turn limit",
                                              text_or(settings->range, "the staged change"));
    if (scanner.missing.count > 0)
        give_up(analysis,
                arena_printf(analysis->arena, "what changes in %s: this clone lacks the content",
                             phrase_list(analysis->arena, &scanner.missing, 3)));
    if (edits.count == 0)
        return 0;
    if (run_groups_load(analysis, &groups, err) < 0)
        return -1;
    configured_load(analysis, &limits);
    configured_join(analysis, &limits, &groups);
    for (size_t i = 0; i < edits.count; i++) {
        if (edits.items[i].is_removed)
            report_removal(analysis, &edits.items[i]);
        else
            report(analysis, &edits.items[i], &groups);
    }
    results_rank_findings(analysis->results);
    analysis->results->verdict = analysis->results->findings.items[0]->title;
    return 0;
}

int analyze_check_limits(sqlite3 *db, const struct settings *settings, struct results *results,
                         struct error *err)
{
    return analysis_run(db, settings, results, "turn-limits", check, err);
}
