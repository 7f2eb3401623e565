#include "analyze/debug_loops/ledger.h"

#include <math.h>

#include "analyze/stats/stats.h"
#include "analyze/threads/threads.h"

struct entry {
    int64_t time_ms;     /* first, for sorting and searching */
    struct outlay spend; /* of all requests up to this one */
};

struct account {
    ARRAY(struct entry) entries;
};

void outlay_add(struct outlay *total, struct outlay more)
{
    total->tokens = sum_known(total->tokens, more.tokens);
    total->usd += more.usd;
}

static struct outlay spend_of(const struct request *request)
{
    const double usd = price_charge(request_price(request), &request->tokens).usd;

    return (struct outlay){ sum_known(token_counts_input(&request->tokens), request->tokens.output),
                            isnan(usd) ? 0 : usd };
}

static void fill_account(struct arena *arena, struct account *account, const struct thread *thread)
{
    for (size_t i = 0; i < thread->requests.count; i++) {
        const struct request *request = thread->requests.items[i];
        const struct entry entry = { request_date_ms(request), spend_of(request) };

        if (is_known(entry.time_ms) && is_known(entry.spend.tokens))
            *ARRAY_PUSH(arena, &account->entries) = entry;
    }
    ARRAY_SORT(&account->entries, smallest_first);
    for (size_t i = 1; i < account->entries.count; i++)
        outlay_add(&account->entries.items[i].spend, account->entries.items[i - 1].spend);
}

static const char *key_of(struct arena *arena, const struct streak *streak)
{
    return project_key(arena, streak->first->place.project, streak->thread);
}

int ledger_open(struct analysis *analysis, const struct streaks *streaks, struct ledger *ledger,
                struct error *err)
{
    struct arena *arena = analysis->arena;

    for (size_t i = 0; i < streaks->count; i++) {
        if (streaks->items[i]->thread)
            map_put(arena, &ledger->accounts, key_of(arena, streaks->items[i]),
                    arena_alloc(arena, sizeof(struct account)));
    }
    if (ledger->accounts.count == 0)
        return 0;
    const struct threads *threads = threads_get(analysis, err);

    for (size_t i = 0; threads && i < threads->all.count; i++) {
        const struct thread *thread = threads->all.items[i];
        struct account *account =
            map_get(&ledger->accounts, project_key(arena, thread->place.project, thread->place.id));

        if (account)
            fill_account(arena, account, thread);
    }
    return threads ? 0 : -1;
}

static struct outlay spent_by(const struct account *account, int64_t time_ms)
{
    const size_t count = ARRAY_COUNT_UP_TO(&account->entries, time_ms);

    return count > 0 ? account->entries.items[count - 1].spend : (struct outlay){ 0 };
}

struct outlay ledger_spend(struct arena *arena, const struct ledger *ledger,
                           const struct streak *streak, int64_t from_ms)
{
    const struct account *account = map_get(&ledger->accounts, key_of(arena, streak));

    if (!account || account->entries.count == 0 || !is_known(from_ms) || !is_known(streak->end_ms))
        return (struct outlay){ UNKNOWN, 0 };
    const struct outlay before = spent_by(account, smaller_known(from_ms, streak->end_ms));
    const struct outlay after = spent_by(account, streak->end_ms);

    return (struct outlay){ after.tokens - before.tokens, after.usd - before.usd };
}
