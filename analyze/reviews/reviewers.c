/* What each reviewer finds that the others do not, on the subjects that several reviewed. */
#include "analyze/reviews/reviews.h"
#include "base/map.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "model/dataset.h"

struct reviewer {
    const char *name;
    int64_t subjects; /* that another reviewed too */
    int64_t found;
    struct grades alone;
    const struct issue *best; /* the worst issue with a title that it alone found */
};

struct reviewers {
    ARRAY(struct reviewer *) all;
    struct map by_name;
    int64_t subjects;
    int64_t issues;
    int64_t shared;
};

/* One issue of a subject, however many reported it. */
struct discovery {
    const struct issue *issue;
    struct strings finders;
};

struct survey {
    ARRAY(struct discovery *) discoveries;
    struct map by_key;
    struct strings present; /* the reviewers whose findings are known */
    struct map is_present;
};

static struct discovery *add_discovery(struct arena *arena, struct survey *survey,
                                       const struct issue *issue)
{
    struct discovery *discovery = arena_alloc(arena, sizeof *discovery);

    discovery->issue = issue;
    *ARRAY_PUSH(arena, &survey->discoveries) = discovery;
    return discovery;
}

static void add_present(struct arena *arena, struct survey *survey, const char *reviewer)
{
    if (map_add(arena, &survey->is_present, reviewer))
        strings_add(arena, &survey->present, reviewer);
}

/* Tells whether the summary names who found its issues. */
static bool survey_summary(struct arena *arena, struct survey *survey, const struct review *summary)
{
    for (size_t i = 0; summary && i < summary->issues.count; i++) {
        const struct issue *issue = &summary->issues.items[i];
        const struct strings finders = text_split(arena, text_or(issue->found_by, ""), ',');

        if (finders.count > 0)
            add_discovery(arena, survey, issue)->finders = finders;
        for (size_t j = 0; j < finders.count; j++)
            add_present(arena, survey, finders.items[j]);
    }
    return survey->discoveries.count > 0;
}

/* Reviewers word things differently, so another's issue on the same line is taken as the same. */
static void survey_issue(struct arena *arena, struct survey *survey, const char *reviewer,
                         const struct issue *issue)
{
    const char *title =
        issue->summary ? project_key(arena, issue->file, text_lower(arena, issue->summary)) : NULL;
    const char *line = issue->file && is_known(issue->line)
                           ? arena_printf(arena, "%s:%" PRId64, issue->file, issue->line)
                           : NULL;
    struct discovery *discovery = title ? map_get(&survey->by_key, title) : NULL;
    struct discovery *on_line = line ? map_get(&survey->by_key, line) : NULL;

    if (!discovery && on_line && !strings_contain(&on_line->finders, reviewer))
        discovery = on_line;
    if (!discovery)
        discovery = add_discovery(arena, survey, issue);
    strings_add_once(arena, &discovery->finders, reviewer);
    if (title)
        map_put(arena, &survey->by_key, title, discovery);
    if (line)
        map_put(arena, &survey->by_key, line, discovery);
}

/* Whoever merged the findings knew which were the same, so that word goes first. */
static struct survey survey_subject(struct arena *arena, const struct subject *subject)
{
    struct survey survey = { 0 };
    const bool is_merged = survey_summary(arena, &survey, subject->summary);

    for (size_t i = 0; i < subject->reviews.count; i++) {
        const struct review *review = subject->reviews.items[i];

        if (review->is_summary || !review->reviewer || !review->has_issues)
            continue;
        add_present(arena, &survey, review->reviewer);
        for (size_t j = 0; j < review->issues.count; j++) {
            const struct issue *issue = &review->issues.items[j];

            if (!is_merged || !summary_covers(subject->summary, issue->grade))
                survey_issue(arena, &survey, review->reviewer, issue);
        }
    }
    return survey;
}

static struct reviewer *find_reviewer(struct arena *arena, struct reviewers *reviewers,
                                      const char *name)
{
    struct reviewer *reviewer = map_record(arena, &reviewers->by_name, name, sizeof *reviewer);

    if (!reviewer->name)
        *ARRAY_PUSH(arena, &reviewers->all) = reviewer;
    reviewer->name = name;
    return reviewer;
}

static void credit(struct arena *arena, struct reviewers *reviewers,
                   const struct discovery *discovery)
{
    const struct issue *issue = discovery->issue;

    reviewers->issues++;
    reviewers->shared += discovery->finders.count > 1;
    for (size_t i = 0; i < discovery->finders.count; i++) {
        struct reviewer *reviewer = find_reviewer(arena, reviewers, discovery->finders.items[i]);

        reviewer->found++;
        if (discovery->finders.count > 1)
            continue;
        reviewer->alone.of[issue->grade]++;
        if (issue->summary && (!reviewer->best || issue->grade < reviewer->best->grade))
            reviewer->best = issue;
    }
}

static int most_needed_first(const void *a, const void *b)
{
    const struct reviewer *left = *(struct reviewer *const *)a;
    const struct reviewer *right = *(struct reviewer *const *)b;
    int order = compare_integers(grades_severe(&right->alone), grades_severe(&left->alone));

    if (order == 0)
        order = compare_integers(grades_total(&right->alone), grades_total(&left->alone));
    return order ? order : text_compare_naturally(left->name, right->name);
}

static struct reviewers compare(struct arena *arena, const struct subject_list *subjects)
{
    struct reviewers reviewers = { 0 };

    for (size_t i = 0; i < subjects->count; i++) {
        if (subjects->items[i]->reviews.count < 2 && !subjects->items[i]->summary)
            continue;
        const struct survey survey = survey_subject(arena, subjects->items[i]);

        if (survey.present.count < 2)
            continue;
        reviewers.subjects++;
        for (size_t j = 0; j < survey.present.count; j++)
            find_reviewer(arena, &reviewers, survey.present.items[j])->subjects++;
        for (size_t j = 0; j < survey.discoveries.count; j++)
            credit(arena, &reviewers, survey.discoveries.items[j]);
    }
    ARRAY_SORT(&reviewers.all, most_needed_first);
    return reviewers;
}

void reviewers_report(const struct review_report *report)
{
    struct arena *arena = report->analysis->arena;
    const struct reviewers reviewers = compare(arena, &report->subjects);
    struct dataset *dataset = dataset_new(arena, member_add_array(report->metrics, "reviewers"));

    if (reviewers.issues == 0)
        return;
    section_add_paragraph(
        arena, report->section,
        arena_printf(arena,
                     "On the %s with several reviewers, %s issues were found by more than one. "
                     "Issues count as the same where a merged record says so, or where they share "
                     "a title or a line, so the true overlap may be larger.",
                     reviewers.subjects == 1 ? "one change"
                                             : phrase_count(arena, reviewers.subjects, "change"),
                     phrase_rate(arena, reviewers.shared, reviewers.issues)));
    dataset_show(dataset, report->section, "What each reviewer found that the others did not");
    for (size_t i = 0; i < reviewers.all.count; i++) {
        const struct reviewer *reviewer = reviewers.all.items[i];
        struct row *row = dataset_add_row(dataset);

        row_text(row, "name", "Reviewer", reviewer->name);
        row_count(row, "subjects", "Changes", reviewer->subjects);
        row_count(row, "issues", "Issues", reviewer->found);
        row_count(row, "alone", "Found alone", grades_total(&reviewer->alone));
        row_count(row, "severe_alone", "Critical or high, alone", grades_severe(&reviewer->alone));
        row_text(row, NULL, "The worst of those", reviewer->best ? reviewer->best->summary : NULL);
    }
}
