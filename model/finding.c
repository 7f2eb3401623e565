#include "model/finding.h"

#include "base/hash.h"
#include "base/text.h"

const char *finding_id(struct arena *arena, const struct rule *rule, const char *project,
                       const char *key)
{
    return arena_printf(arena, "%s-%s", rule->id,
                        hash_label(arena, hash_text(hash_text(0, project), key)));
}

void finding_add_evidence(struct arena *arena, struct finding *finding, const char *file,
                          int64_t line, const char *note)
{
    if (!file)
        return;
    for (size_t i = 0; i < finding->evidence.count; i++) {
        const struct evidence *listed = &finding->evidence.items[i];

        if (listed->line == line && text_equal(listed->file, file))
            return;
    }
    *ARRAY_PUSH(arena, &finding->evidence) = (struct evidence){ file, line, note };
}

bool finding_is_pending(const struct finding *finding)
{
    return !finding->is_resolved && !finding->is_history && !finding->accepted_reason;
}

bool finding_needs_action(const struct finding *finding)
{
    return finding->severity > SEVERITY_INFO && finding_is_pending(finding);
}

bool finding_alerts(const struct finding *finding, double alpha)
{
    return finding_is_pending(finding) && finding->p <= alpha;
}

static double dollars_at_stake(const struct finding *finding)
{
    return finding->saving_usd > 0 ? finding->saving_usd : finding->lost_usd;
}

/* Waste goes on from day to day, whichever day its evidence is from. */
static enum age age_for_rank(const struct finding *finding)
{
    const bool is_waste =
        finding->lost_ms == 0 && finding->tasks.count == 0 && dollars_at_stake(finding) > 0;

    return is_waste ? AGE_FRESH : finding->age;
}

static int compare_reals(double a, double b)
{
    return (a > b) - (a < b);
}

bool finding_is_minor(const struct finding *finding)
{
    return finding->is_slight && !finding_needs_action(finding);
}

int finding_compare(const struct finding *a, const struct finding *b)
{
    const int orders[] = {
        finding_needs_action(b) - finding_needs_action(a),
        finding_is_minor(a) - finding_is_minor(b),
        (a->age == AGE_OLD) - (b->age == AGE_OLD),
        compare_integers(b->severity, a->severity),
        a->is_resolved - b->is_resolved,
        a->is_suspected - b->is_suspected,
        compare_integers(age_for_rank(a), age_for_rank(b)),
        compare_integers(b->lost_ms, a->lost_ms),
        compare_reals(dollars_at_stake(b), dollars_at_stake(a)),
        compare_reals(b->weight, a->weight),
        text_compare_naturally(a->subject, b->subject),
    };

    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (orders[i] != 0)
            return orders[i];
    }
    return strcmp(a->id, b->id);
}
