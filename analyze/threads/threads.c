#include "analyze/threads/threads.h"

enum {
    DEEPEST_SUBAGENT = 1000 /* events can name each other as parents */
};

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

const struct thread *threads_find(const struct threads *threads, const char *id)
{
    return id ? map_get(&threads->by_id, id) : NULL;
}

const struct thread *thread_session(const struct thread *thread)
{
    const struct thread *root = thread;

    for (int depth = 0; root->parent && depth < DEEPEST_SUBAGENT; depth++)
        root = root->parent;
    return root->parent ? thread : root;
}
