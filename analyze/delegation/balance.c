/*
 * What each real delegation cost, against the same calls in the parent at the parent's price. The
 * parent's rereading is not counted, which flatters the subagent.
 */
#include "analyze/delegation/delegation.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_LOSSES_SHOWN = 10,
    MOST_IN_METRICS = 100
};

/* Less than this is not worth anyone's time. */
static const double least_loss_usd = 1;

/* Of one delegation, or the sum for a type of subagent. */
struct balance {
    int64_t child_tokens; /* all that it spent */
    int64_t kept_out;     /* of the parent: what the child took in, less prompt and answer */
    double paid_usd;      /* for the child, its prompt and its answer; NAN without prices */
    double saved_usd;     /* what the work would have cost in the parent; likewise */
};

struct delegation {
    const struct operation *call;
    const struct thread *child;
    struct balance balance;
};

struct subagent_type {
    const char *name;
    int64_t delegations;
    struct rate losing;     /* of those with a price */
    struct balance balance; /* its dollars too */
};

struct ledger {
    const struct study *study;
    struct arena *scratch;
    struct map children; /* the ids of those that have a balance */
    ARRAY(struct delegation) delegations;
    ARRAY(struct subagent_type) types;
    int64_t unrecorded; /* delegations whose subagent has no requests */
};

/* The delegating request, and what followed it in the parent. */
struct scene {
    const struct step *step;
    const struct price *price;
    int64_t carrying_requests; /* those after it, up to the next compaction */
};

static double usd_of(const struct price *price, double written, double read, double output)
{
    const double per_write = price_or_input(price, price->cache_write_5m);
    const double per_read = price_or_input(price, price->cache_read);

    return (per_write * written + per_read * read + price->output * output) / 1e6;
}

/* NAN unless every token has a price: a part of the cost would make the child look cheap. */
static double usd_of_request(const struct request *request)
{
    const struct charge charge = price_charge(request_price(request), &request->tokens);

    return charge.unpriced_tokens > 0 ? NAN : charge.usd;
}

/* The next request writes the tokens to the cache, and each later one reads them. */
static double usd_to_carry(const struct scene *scene, double held, double added)
{
    const double later = (double)larger(scene->carrying_requests - 1, 0);

    return usd_of(scene->price, added, held + (held + added) * later, 0);
}

/* Its first request stands for the parent's delegating one, and its last for the parent's next. */
static double usd_inline(const struct scene *scene, const struct conversation *child)
{
    const double context = (double)scene->step->request->context;
    double held = 0;
    double usd = 0;

    for (size_t i = 0; i + 1 < child->steps.count; i++) {
        const struct step *step = &child->steps.items[i];
        const double added = (double)larger(step->growth, 0);

        usd += usd_of(scene->price, 0, 0, (double)step->output);
        if (i + 2 < child->steps.count)
            usd += usd_of(scene->price, added, context + held, 0);
        else
            usd += usd_to_carry(scene, held, added);
        held += added;
    }
    return usd;
}

/* The result of a call in the background only says that it has started. */
static int64_t answer_tokens(const struct operation *call, const struct conversation *child)
{
    const int64_t last_output = child->steps.items[child->steps.count - 1].output;

    return call->handover->is_background ? last_output : known_or(call->tokens, last_output);
}

static struct scene scene_at(const struct conversation *parent, size_t index)
{
    const struct step *step = &parent->steps.items[index];
    size_t end = index + 1;

    while (end < parent->steps.count && !parent->steps.items[end].compaction)
        end++;
    return (struct scene){ step, request_price(step->request), (int64_t)(end - index - 1) };
}

static void add_delegation(struct ledger *ledger, const struct scene scene,
                           const struct operation *call)
{
    const struct conversation *child = history_child(ledger->study->history, call->handover);

    ledger->unrecorded += !child;
    /* A subagent that is resumed is still one thread, whose requests were paid for once. */
    if (!child || !map_add(ledger->scratch, &ledger->children, child->thread->place.id))
        return;
    const int64_t prompt = larger(call->handover->prompt_tokens, 0);
    const int64_t exchanged = prompt + answer_tokens(call, child);
    struct balance balance = { .saved_usd = usd_inline(&scene, child) };
    int64_t taken_in = 0;

    balance.paid_usd =
        usd_of(scene.price, 0, 0, (double)prompt) + usd_to_carry(&scene, 0, (double)exchanged);
    for (size_t i = 0; i < child->steps.count; i++) {
        const struct step *step = &child->steps.items[i];

        balance.child_tokens += step->request->context + step->output;
        balance.paid_usd += usd_of_request(step->request);
        taken_in += larger(step->growth, 0);
    }
    balance.kept_out = taken_in - exchanged;
    *ARRAY_PUSH(ledger->scratch, &ledger->delegations) =
        (struct delegation){ call, child->thread, balance };
    if (taken_in > 0)
        targets_observe(ledger->study->analysis, TARGET_CONTEXT_SAVED,
                        100 * larger(balance.kept_out, 0) / taken_in);
}

static void add_delegations_of(struct ledger *ledger, const struct conversation *parent)
{
    for (size_t i = 0; i < parent->steps.count; i++) {
        const struct request *request = parent->steps.items[i].request;

        for (const struct operation *call = request->calls; call; call = call->next) {
            if (call->handover)
                add_delegation(ledger, scene_at(parent, i), call);
        }
    }
}

static double loss_of(const struct balance *balance)
{
    return balance->paid_usd - balance->saved_usd;
}

/* Those without a price come last: fmax passes over NAN. */
static int largest_loss_first(const void *a, const void *b)
{
    const struct delegation *left = a;
    const struct delegation *right = b;
    const int order = compare_reals(fmax(loss_of(&right->balance), -INFINITY),
                                    fmax(loss_of(&left->balance), -INFINITY));

    return order ? order : compare_integers(left->call->line, right->call->line);
}

static int most_used_first(const void *a, const void *b)
{
    const struct subagent_type *left = a;
    const struct subagent_type *right = b;
    const int order = compare_integers(right->delegations, left->delegations);

    return order ? order : text_compare(left->name, right->name);
}

static const char *type_of(const struct delegation *delegation)
{
    return text_or(delegation->child->agent_type, "not recorded");
}

static void add_to_type(struct ledger *ledger, const struct delegation *delegation)
{
    const struct balance *balance = &delegation->balance;
    size_t at = 0;

    while (at < ledger->types.count &&
           !text_equal(ledger->types.items[at].name, type_of(delegation)))
        at++;
    if (at == ledger->types.count)
        ARRAY_PUSH(ledger->scratch, &ledger->types)->name = type_of(delegation);
    struct subagent_type *type = &ledger->types.items[at];

    type->delegations++;
    type->balance.child_tokens += balance->child_tokens;
    type->balance.kept_out += balance->kept_out;
    if (!isnan(loss_of(balance))) {
        rate_count(&type->losing, loss_of(balance) > 0);
        type->balance.paid_usd += balance->paid_usd;
        type->balance.saved_usd += balance->saved_usd;
    }
}

static void judge_type(const struct ledger *ledger, const struct subagent_type *type)
{
    struct arena *arena = ledger->study->arena;
    const struct balance *total = &type->balance;
    const double p = loss_of(total) >= least_loss_usd ? rate_above_half_p(type->losing) : 1;

    if (p >= FINDING_ALPHA)
        return;
    struct finding *finding = study_add_finding(
        ledger->study, "delegation-does-not-pay", type->name,
        arena_printf(arena, "Subagents of the type “%s” cost more than they save", type->name));

    finding->weight = loss_of(total);
    finding->p = p;
    finding->summary = arena_printf(
        arena, "That holds for %s of them. Together they kept %s out of their parents.",
        phrase_of(arena, type->losing.hits, type->losing.total),
        phrase_count(arena, larger(total->kept_out, 0), "token"));
    finding->cost = arena_printf(
        arena, "They cost %s, where the same work in the parent is estimated at %s.",
        phrase_dollars(arena, total->paid_usd), phrase_dollars(arena, total->saved_usd));
    finding->cause =
        "Each one pays to load its own start-up context, and reads too little to earn that back.";
    finding->fix = "Run them on a cheaper model, or hand each more work. If they are there for a "
                   "fresh view or to work in parallel, this is the price of that.";
    member_set_real(finding->data, "p", p);
    for (size_t i = 0; i < ledger->delegations.count && finding->evidence.count < MOST_CITED; i++) {
        const struct delegation *delegation = &ledger->delegations.items[i];
        const double loss = loss_of(&delegation->balance);

        if (text_equal(type_of(delegation), type->name) && loss > 0)
            finding_add_evidence(arena, finding, delegation->call->file, delegation->call->line,
                                 arena_printf(arena, "lost %s", phrase_dollars(arena, loss)));
    }
}

static void row_balance(struct row *row, const char *spent_title, struct balance balance)
{
    row_tokens(row, "child_tokens", spent_title, balance.child_tokens);
    row_tokens(row, "kept_out_tokens", "Kept out of the parent", balance.kept_out);
    if (balance.kept_out <= 0)
        row_reword(row, "nothing");
    row_dollars(row, "paid_usd", "Cost", balance.paid_usd);
    row_dollars(row, "saved_usd", "Estimate for the parent", balance.saved_usd);
}

static void add_types(const struct ledger *ledger, json_t *list)
{
    struct dataset *table =
        study_add_table(ledger->study, list, "Real delegations, by type of subagent");

    for (size_t i = 0; i < ledger->types.count; i++) {
        struct subagent_type type = ledger->types.items[i];
        struct row *row = dataset_add_row(table);

        if (type.losing.total == 0)
            type.balance.paid_usd = type.balance.saved_usd = NAN;
        row_text(row, "agent_type", "Type", type.name);
        row_count(row, "delegations", "Delegations", type.delegations);
        row_balance(row, "Tokens spent", type.balance);
        row_count(row, "losing", "Cost more", type.losing.total > 0 ? type.losing.hits : UNKNOWN);
        if (type.losing.total > 0)
            row_reword(row, phrase_of(row->arena, type.losing.hits, type.losing.total));
        judge_type(ledger, &type);
    }
}

static void add_largest_losses(const struct ledger *ledger, json_t *list)
{
    struct dataset *table = study_add_table(ledger->study, list, "Delegations that lost the most");

    table->most_shown = 0;
    for (size_t i = 0; i < ledger->delegations.count && i < MOST_IN_METRICS; i++) {
        const struct delegation *delegation = &ledger->delegations.items[i];

        table->most_shown += i < MOST_LOSSES_SHOWN && loss_of(&delegation->balance) > 0;
        struct row *row = dataset_add_row(table);

        row_text(row, "thread", "Subagent", delegation->child->place.id);
        row_text(row, "agent_type", "Type", delegation->child->agent_type);
        row_balance(row, NULL, delegation->balance);
    }
}

void add_balances(const struct study *study)
{
    struct ledger ledger = { study, &study->history->arena };

    for (size_t i = 0; i < study->project->conversations.count; i++)
        add_delegations_of(&ledger, study->project->conversations.items[i]);
    ARRAY_SORT(&ledger.delegations, largest_loss_first);
    for (size_t i = 0; i < ledger.delegations.count; i++)
        add_to_type(&ledger, &ledger.delegations.items[i]);
    ARRAY_SORT(&ledger.types, most_used_first);
    add_types(&ledger, member_add_array(study->metrics, "subagent_types"));
    add_largest_losses(&ledger, member_add_array(study->metrics, "delegations"));
    if (ledger.unrecorded == 0)
        return;
    const int64_t all = ledger.unrecorded + (int64_t)ledger.delegations.count;
    const char *text = arena_printf(study->arena,
                                    "No balance can be drawn for %s delegations, as their "
                                    "subagents' requests are not recorded.",
                                    phrase_of(study->arena, ledger.unrecorded, all));

    section_add_paragraph(study->arena, study->section, study_title(study, text));
}
