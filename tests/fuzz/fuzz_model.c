/* Any file is refused or gives a model that runs within its own memory. */
#include <stdlib.h>
#include <string.h>

#include "mlgodb/model/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void run_filled(struct model *model, int byte)
{
    for (size_t i = 0; i < model_input_count(model); i++) {
        size_t size = model_input(model, i)->size;
        void *bytes = memset(memory_allocate(size + 1, 1), byte, size);
        model_set_input(model, i, bytes);
        free(bytes);
    }
    struct error error;
    if (!model_run(model, byte ? &(struct model_chance){.seed = 1} : NULL, &error))
        return;
    for (size_t i = 0; i < model_output_count(model); i++) {
        if (model_output(model, i)->count)
            model_result(model, i, model_output(model, i)->count - 1);
        struct model_ranking ranking = model_ranking(model, i);
        if (ranking.count && ranking.chosen >= ranking.count)
            abort();
        if (ranking.count)
            model_score(model, i, ranking.count - 1);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct model *model = model_parse(data, size, &error);
    if (model) {
        run_filled(model, 0);
        run_filled(model, 0xff); /* -1 and NaN */
    }
    model_free(model);
    return 0;
}
