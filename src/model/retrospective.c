#include "model/retrospective.h"

int64_t retrospective_count_cases(const json_t *data)
{
    return larger((int64_t)json_array_size(json_object_get(data, "stories")), 1);
}
