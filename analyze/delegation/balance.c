/*
 * What each real delegation cost, against the same calls in the parent at the parent's price. The
 * parent's rereading is not counted, which flatters the subagent.
 */
#include "analyze/delegation/delegation.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_IN_METRICS = 100
};

/* Less than this is not worth anyone's time. */
static const double least_loss_usd = 1;

/* Of one delegation, or the sum for a type of subagent. */
struct balance {
    const char *type;
    const struct operation *call; /* NULL in a sum */
    int64_t child_tokens;         /* all that it spent */
    int64_t kept_out;   /* of the parent: what the child took in, less prompt and answer */
    double paid_usd;    /* for the child, its prompt and its answer; NAN without prices */
    double saved_usd;   /* what the work would have cost in the parent; likewise */
    int64_t count;      /* of delegations in a sum */
    struct rate losing; /* of those with a price */
};

struct ledger {
    const struct study *study;
    struct map children; /* the ids of those that were weighed */
    ARRAY(struct balance) delegations;
    ARRAY(struct balance) types;
};

/* The delegating request, and what followed it in the parent. */
struct scene {
    double context;
    const struct price *price;
    double later_requests; /* after the next one, up to a compaction */
};

static double usd_of(const struct price *price, double written, double read, double output)
{
    const double per_write = price_or_input(price, price->cache_write_5m);
    const double per_read = price_or_input(price, price->cache_read);

    return (per_write * written + per_read * read + price->output * output) / 1e6;
}

/* The next request writes the tokens to the cache, and each later one reads them. */
static double usd_to_carry(const struct scene *scene, double held, double added)
{
    return usd_of(scene->price, added, held + (held + added) * scene->later_requests, 0);
}

/* Its first request stands for the parent's delegating one, and its last for the parent's next. */
static struct balance weigh_child(const struct scene *scene, const struct conversation *child)
{
    struct balance balance = { text_or(child->thread->agent_type, "not recorded") };

    for (size_t i = 0; i < child->steps.count; i++) {
        const struct step *step = &child->steps.items[i];
        const struct charge charge =
            price_charge(request_price(step->request), &step->request->tokens);
        const double held = (double)balance.kept_out;
        const double added = (double)larger(step->growth, 0);

        balance.child_tokens += step->request->context + step->output;
        balance.kept_out += larger(step->growth, 0);
        /* A part of the cost would make the child look cheap. */
        balance.paid_usd += charge.unpriced_tokens > 0 ? NAN : charge.usd;
        if (i + 2 < child->steps.count)
            balance.saved_usd +=
                usd_of(scene->price, added, scene->context + held, (double)step->output);
        else if (i + 1 < child->steps.count)
            balance.saved_usd +=
                usd_of(scene->price, 0, 0, (double)step->output) + usd_to_carry(scene, held, added);
    }
    return balance;
}

static struct scene scene_at(const struct conversation *parent, size_t index)
{
    const struct request *request = parent->steps.items[index].request;
    size_t end = index + 1;

    while (end < parent->steps.count && !parent->steps.items[end].compaction)
        end++;
    return (struct scene){ (double)request->context, request_price(request),
                           fmax((double)(end - index) - 2, 0) };
}

static void add_delegation(struct ledger *ledger, const struct scene scene,
                           const struct operation *call)
{
    struct arena *scratch = ledger->study->scratch;
    const struct thread *thread = call->handover->child;

    /* A subagent that is resumed is still one thread, whose requests were paid for once. */
    if (!thread || !thread->is_subagent || !map_add(scratch, &ledger->children, thread->place.id))
        return;
    const struct conversation child = conversation_of(scratch, thread);

    if (child.steps.count == 0)
        return;
    struct balance balance = weigh_child(&scene, &child);
    const int64_t taken_in = balance.kept_out;
    const int64_t prompt = larger(call->handover->prompt_tokens, 0);
    /* The result of a call in the background only says that it has started. */
    const int64_t answer = known_or(call->handover->is_background ? UNKNOWN : call->tokens,
                                    child.steps.items[child.steps.count - 1].output);

    balance.call = call;
    balance.kept_out -= prompt + answer;
    balance.paid_usd += usd_of(scene.price, 0, 0, (double)prompt) +
                        usd_to_carry(&scene, 0, (double)(prompt + answer));
    *ARRAY_PUSH(scratch, &ledger->delegations) = balance;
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
    const struct balance *left = a;
    const struct balance *right = b;
    const int order =
        compare_reals(fmax(loss_of(right), -INFINITY), fmax(loss_of(left), -INFINITY));

    return order ? order : compare_integers(left->call->line, right->call->line);
}

static int most_used_first(const void *a, const void *b)
{
    const struct balance *left = a;
    const struct balance *right = b;
    const int order = compare_integers(right->count, left->count);

    return order ? order : text_compare(left->type, right->type);
}

static void add_to_type(struct ledger *ledger, const struct balance *balance)
{
    size_t at = 0;

    while (at < ledger->types.count && !text_equal(ledger->types.items[at].type, balance->type))
        at++;
    if (at == ledger->types.count)
        *ARRAY_PUSH(ledger->study->scratch, &ledger->types) =
            (struct balance){ balance->type, .paid_usd = NAN, .saved_usd = NAN };
    struct balance *sum = &ledger->types.items[at];

    sum->count++;
    sum->child_tokens += balance->child_tokens;
    sum->kept_out += balance->kept_out;
    if (!isnan(loss_of(balance))) {
        rate_count(&sum->losing, loss_of(balance) > 0);
        sum->paid_usd = fmax(sum->paid_usd, 0) + balance->paid_usd;
        sum->saved_usd = fmax(sum->saved_usd, 0) + balance->saved_usd;
    }
}

static void judge_type(const struct ledger *ledger, const struct balance *sum)
{
    struct arena *arena = ledger->study->arena;
    const double p = loss_of(sum) >= least_loss_usd ? rate_above_half_p(sum->losing) : 1;

    if (p >= FINDING_ALPHA)
        return;
    struct finding *finding = study_add_finding(
        ledger->study, "delegation-does-not-pay", sum->type,
        arena_printf(arena, "Subagents of the type “%s” cost more than they save", sum->type));

    finding->weight = loss_of(sum);
    finding->p = p;
    finding->summary = arena_printf(
        arena, "That holds for %s of them. Together they kept %s out of their parents.",
        phrase_of(arena, sum->losing.hits, sum->losing.total),
        phrase_count(arena, larger(sum->kept_out, 0), "token"));
    finding->cost =
        arena_printf(arena, "They cost %s, where the same work in the parent is estimated at %s.",
                     phrase_dollars(arena, sum->paid_usd), phrase_dollars(arena, sum->saved_usd));
    finding->cause =
        "Each one pays to load its own start-up context, and reads too little to earn that back.";
    finding->fix = "Run them on a cheaper model, or hand each more work. If they are there for a "
                   "fresh view or to work in parallel, this is the price of that.";
    member_set_real(finding->data, "p", p);
    for (size_t i = 0; i < ledger->delegations.count && finding->evidence.count < MOST_CITED; i++) {
        const struct balance *one = &ledger->delegations.items[i];

        if (text_equal(one->type, sum->type) && loss_of(one) > 0)
            finding_add_evidence(
                arena, finding, one->call->file, one->call->line,
                arena_printf(arena, "lost %s", phrase_dollars(arena, loss_of(one))));
    }
}

static void row_balance(struct row *row, const struct balance *balance)
{
    if (balance->call) {
        row_text(row, "thread", NULL, balance->call->handover->child->place.id);
        row_text(row, "agent_type", NULL, balance->call->handover->child->agent_type);
    } else {
        row_text(row, "agent_type", "Type", balance->type);
        row_count(row, "delegations", "Delegations", balance->count);
        row_count(row, "losing", "At a loss",
                  balance->losing.total ? balance->losing.hits : UNKNOWN);
    }
    row_tokens(row, "child_tokens", "Tokens spent", balance->child_tokens);
    row_tokens(row, "kept_out_tokens", "Kept out of the parent", balance->kept_out);
    if (balance->kept_out <= 0)
        row_reword(row, "nothing");
    row_dollars(row, "paid_usd", "Cost", balance->paid_usd);
    row_dollars(row, "saved_usd", "Estimate for the parent", balance->saved_usd);
}

void add_balances(const struct study *study)
{
    struct ledger ledger = { study };
    struct dataset *types = study_add_table(study, study->metrics, "subagent_types",
                                            "Real delegations with recorded requests, by type");
    struct dataset *losses = study_add_table(study, study->metrics, "delegations", NULL);

    for (size_t i = 0; i < study->conversations.count; i++)
        add_delegations_of(&ledger, &study->conversations.items[i]);
    ARRAY_SORT(&ledger.delegations, largest_loss_first);
    for (size_t i = 0; i < ledger.delegations.count; i++) {
        add_to_type(&ledger, &ledger.delegations.items[i]);
        if (i < MOST_IN_METRICS)
            row_balance(dataset_add_row(losses), &ledger.delegations.items[i]);
    }
    ARRAY_SORT(&ledger.types, most_used_first);
    for (size_t i = 0; i < ledger.types.count; i++) {
        row_balance(dataset_add_row(types), &ledger.types.items[i]);
        judge_type(&ledger, &ledger.types.items[i]);
    }
}
