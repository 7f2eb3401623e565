#include "analyze/threads/threads.h"

#include "analyze/threads/read.h"
#include "base/text.h"

int64_t request_date_ms(const struct request *request)
{
    return request->is_dated ? request->time_ms : UNKNOWN;
}

const struct price *request_price(const struct request *request)
{
    return model_price_at(request->model, request->time_ms, request->context);
}

const struct request *operation_caller(const struct operation *call)
{
    const struct request *request = call->request;

    return request && request->thread == call->thread && is_known(request->seq) ? request : NULL;
}

const char *operation_model(const struct operation *call)
{
    return call->request ? call->request->model->name : NULL;
}

struct result_tokens threads_tokens(const struct threads *threads, const struct operation *call,
                                    struct result_size size)
{
    return result_tokens_of(&threads->ratios, operation_model(call), size);
}

static int by_id(const void *a, const void *b)
{
    const struct thread *const *left = a;
    const struct thread *const *right = b;

    return text_compare((*left)->place.id, (*right)->place.id);
}

static int by_seq(const void *a, const void *b)
{
    const struct request *const *left = a;
    const struct request *const *right = b;
    const int order = compare_integers((*left)->seq, (*right)->seq);

    return order ? order : compare_integers((*left)->time_ms, (*right)->time_ms);
}

static int64_t caller_seq(const struct operation *call)
{
    const struct request *caller = operation_caller(call);

    return caller ? caller->seq : UNKNOWN;
}

static int by_caller(const void *a, const void *b)
{
    const struct operation *left = *(const struct operation *const *)a;
    const struct operation *right = *(const struct operation *const *)b;
    int order = compare_integers(caller_seq(left), caller_seq(right));

    if (order == 0)
        order = compare_integers(left->line, right->line);
    return order ? order : compare_integers(left->size.bytes, right->size.bytes);
}

static void put_in_order(struct thread *thread)
{
    ARRAY_SORT(&thread->requests, by_seq);
    ARRAY_SORT(&thread->operations, by_caller);
    for (size_t i = 0; i < thread->requests.count; i++)
        thread->requests.items[i]->index = (uint32_t)i;
}

static void estimate_tokens(const struct threads *threads, const struct operations *calls)
{
    for (size_t i = 0; i < calls->count; i++) {
        struct operation *call = calls->items[i];
        struct handover *handover = call->handover;

        call->tokens = threads_tokens(threads, call, call->size).tokens;
        if (handover) {
            const struct result_size prompt = { handover->prompt_bytes, handover->prompt_tokens };

            handover->prompt_tokens = threads_tokens(threads, call, prompt).tokens;
        }
    }
}

static void complete(struct threads *threads)
{
    token_ratios_fit(&threads->ratios);
    estimate_tokens(threads, &threads->unowned);
    ARRAY_SORT(&threads->all, by_id);
    for (size_t i = 0; i < threads->all.count; i++) {
        struct thread *thread = threads->all.items[i];

        thread->index = i;
        put_in_order(thread);
        estimate_tokens(threads, &thread->operations);
    }
}

const struct threads *threads_get(struct analysis *analysis, struct error *err)
{
    if (analysis->threads)
        return analysis->threads;
    struct threads *threads = arena_alloc(analysis->arena, sizeof *threads);

    if (threads_read(analysis, threads, err) < 0) {
        threads_free(threads);
        return NULL;
    }
    complete(threads);
    analysis->threads = threads;
    return threads;
}

void threads_free(struct threads *threads)
{
    if (threads)
        arena_free(&threads->arena);
}
