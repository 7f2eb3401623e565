#include "analyze/waste/waste.h"

#include "analyze/analyzers.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_PROJECTS_SHOWN = 3,
    MOST_SAVINGS_SHOWN = 8,
    LEAST_SESSIONS_FOR_INTERVAL = 5
};

#define WARNING_SHARE 0.1

bool waste_covers(const struct waste *waste, const struct thread *thread)
{
    if (!text_equal(thread->place.project, waste->project))
        return false;
    for (size_t i = 0; i < thread->requests.count; i++) {
        if (thread->requests.items[i]->is_covered)
            return true;
    }
    return false;
}

double *waste_thread_amounts(const struct waste *waste)
{
    return arena_alloc(waste->arena, waste->threads->all.count * sizeof(double));
}

struct session_saving waste_sum_sessions(const struct waste *waste, const double *usd_by_thread)
{
    const struct threads *threads = waste->threads;
    double *usd_by_session = waste_thread_amounts(waste);
    double sessions = 0;
    double sum = 0;
    double squares = 0;

    for (size_t i = 0; i < threads->all.count; i++) {
        const struct thread *thread = threads->all.items[i];

        usd_by_session[thread->parent ? thread->parent->index : i] += usd_by_thread[i];
    }
    for (size_t i = 0; i < threads->all.count; i++) {
        const struct thread *thread = threads->all.items[i];

        sessions += usd_by_session[i] != 0 || (!thread->parent && waste_covers(waste, thread));
        sum += usd_by_session[i];
        squares += usd_by_session[i] * usd_by_session[i];
    }
    if (sessions < LEAST_SESSIONS_FOR_INTERVAL)
        return (struct session_saving){ sum, { NAN, NAN } };
    const double margin = Z_95 * sqrt(fmax(sessions * squares - sum * sum, 0) / (sessions - 1));

    return (struct session_saving){ sum, { sum - margin, sum + margin } };
}

void waste_claim(const struct waste *waste, struct finding *finding, struct session_saving saving)
{
    finding->saving_usd = saving.usd;
    if (saving.usd >= WARNING_SHARE * waste->cost_usd && saving.interval.low > 0)
        finding->severity = SEVERITY_WARNING;
    member_set_real(finding->data, "saving_usd", saving.usd);
    member_set_real(finding->data, "saving_low_usd", saving.interval.low);
    member_set_real(finding->data, "saving_high_usd", saving.interval.high);
}

static int largest_saving_first(const void *a, const void *b)
{
    const struct finding *left = *(const struct finding *const *)a;
    const struct finding *right = *(const struct finding *const *)b;
    const int order = compare_reals(right->saving_usd, left->saving_usd);

    return order ? order : text_compare(left->id, right->id);
}

/* Lists the savings of all analyzers so far, and gives a sentence on the largest. */
static const char *rank_savings(const struct analysis *analysis, struct dataset *savings)
{
    struct arena *arena = analysis->arena;
    ARRAY(const struct finding *) ranked = { 0 };
    const char *largest = "No saving was found.";

    for (size_t i = 0; i < analysis->results->findings.count; i++) {
        if (analysis->results->findings.items[i]->saving_usd > 0)
            *ARRAY_PUSH(arena, &ranked) = analysis->results->findings.items[i];
    }
    ARRAY_SORT(&ranked, largest_saving_first);
    for (size_t i = 0; i < ranked.count; i++) {
        const struct finding *finding = ranked.items[i];
        const bool is_named = strstr(finding->title, analysis_name(analysis, finding->project, ""));
        const char *title =
            is_named ? finding->title : analysis_name(analysis, finding->project, finding->title);
        struct row *row = dataset_add_row(savings);

        row_text(row, "finding", NULL, finding->id);
        row_text(row, "rule", NULL, finding->rule->id);
        row_text(row, "project", NULL, finding->project);
        row_text(row, "title", "Finding", title);
        row_dollars(row, "saving_usd", "Estimated saving", finding->saving_usd);
        if (i == 0)
            largest = arena_printf(arena, "The largest saving is an estimated %s: “%s”.",
                                   phrase_dollars(arena, finding->saving_usd), title);
    }
    return largest;
}

static const char *conclude(struct arena *arena, double usd, double rebuilds_usd,
                            const char *largest)
{
    if (usd <= 0)
        return "The requests have no price, so what was wasted cannot be told in dollars.";
    if (rebuilds_usd == 0)
        return arena_printf(arena, "Requests cost %s. %s", phrase_dollars(arena, usd), largest);
    return arena_printf(
        arena, "Requests cost %s, of which %s (%s) went into rebuilding the prompt cache. %s",
        phrase_dollars(arena, usd), phrase_dollars(arena, rebuilds_usd),
        phrase_percent(arena, rebuilds_usd / usd), largest);
}

static int costliest_first(const void *a, const void *b)
{
    const struct waste *left = a;
    const struct waste *right = b;
    const int order = compare_reals(right->cost_usd, left->cost_usd);

    return order ? order : text_compare(left->project, right->project);
}

static void report(struct analysis *analysis, struct waste *studies, size_t count)
{
    struct arena *arena = analysis->arena;
    struct section *section = analysis_add_section(analysis, "Waste");
    struct section *unshown = arena_alloc(arena, sizeof *unshown);
    json_t *metrics = analysis_add_metrics(analysis);
    json_t *list = member_add_array(metrics, "projects");
    struct dataset *savings = dataset_new(arena, member_add_array(metrics, "savings"));
    double usd = 0;
    double rebuilds_usd = 0;

    savings->most_shown = MOST_SAVINGS_SHOWN;
    dataset_show(savings, section, "Savings, which overlap and do not add up");
    for (struct waste *study = studies; study < studies + count; study++) {
        study->section = study - studies < MOST_PROJECTS_SHOWN ? section : unshown;
        study->metrics = array_add_object(list);
        member_set_text(study->metrics, "project", study->project);
        member_set_real(study->metrics, "cost_usd", study->cost_usd);
        usd += study->cost_usd;
        rebuilds_usd += fmax(waste_study_rebuilds(study), 0);
        waste_study_start(study);
        waste_study_window(study);
        waste_study_tool_errors(study);
    }
    if (count > MOST_PROJECTS_SHOWN)
        section_add_paragraph(arena, section, "Give --project for a cheaper project's details.");
    section->conclusion = conclude(arena, usd, rebuilds_usd, rank_savings(analysis, savings));
}

int analyze_waste(struct analysis *analysis, struct error *err)
{
    struct waste all = { analysis, analysis->arena, .threads = threads_get(analysis, err) };
    ARRAY(struct waste) studies = { 0 };

    if (!all.threads || all.threads->spending.count == 0)
        return all.threads ? 0 : -1;
    if (waste_load_rebuilds(&all, err) < 0 || waste_load_tool_errors(&all, err) < 0)
        return -1;
    for (size_t i = 0; i < all.threads->spending.count; i++) {
        const struct request *request = all.threads->spending.items[i];
        size_t at = 0;

        if (request->run || !request->is_covered)
            continue;
        while (at < studies.count && studies.items[at].project != request->project)
            at++;
        if (at == studies.count)
            *ARRAY_PUSH(analysis->arena, &studies) = all;
        studies.items[at].project = request->project;
        studies.items[at].cost_usd += fmax(request->charge.usd, 0);
    }
    ARRAY_SORT(&studies, costliest_first);
    if (studies.count > 0)
        report(analysis, studies.items, studies.count);
    return 0;
}
