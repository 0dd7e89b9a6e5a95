#include "mlgodb/compiler/driver/invocation.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "mlgodb/base/file.h"
#include "mlgodb/compiler/tool/object.h"

enum {
    LARGEST_FILE_LIST = 256 << 20
};

#define SIZE_CAP_OPTION "-ml-advisor-size-increase-threshold"

static void open_channels(struct layout *layout)
{
    const struct plan *plan = layout->plan;
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++) {
        if (!(plan->recording.advisors & ADVISOR_BIT(kind)))
            continue;
        const struct advisor *advisor = advisor_get(kind);
        char *base = layout_path(layout, advisor->name);
        layout->invocation->channels[kind] = string_copy(advisor->name);
        strings_add_format(&layout->llvm, "%s=release", advisor->mode_flag);
        strings_add_format(&layout->llvm, "%s=%s", advisor->channel_flag, base);
        free(base);
        if (advisor->default_flag && layout->request->role != ROLE_TWIN)
            strings_add(&layout->llvm, advisor->default_flag);
    }
    if (plan_advises(plan, STAGE_INLINER) && !plan->recording.size_cap &&
        !plan_mentions(plan, SIZE_CAP_OPTION))
        strings_add(&layout->llvm, SIZE_CAP_OPTION "=1000");
}

static void choose_remarks(struct layout *layout)
{
    const struct plan *plan = layout->plan;
    const struct invocation_request *request = layout->request;
    bool changing = false;
    bool taken = false;
    bool per_module = false;
    bool partitioned = false;
    for (const struct job *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        changing = changing || (!job->idle && job->remarks_change_output);
        taken = taken || (!job->idle && job->has_own_remarks);
        partitioned = partitioned || job->partitioned;
        per_module = per_module || (!job->idle && job->remarks_per_module);
    }
    if (plan->is_bare || plan->driver == &driver_opaque ||
        (request->role == ROLE_REAL && (changing || taken)) || (layout->is_plain && partitioned))
        return;
    /* The baseline has no sites, but its remarks tell where the heuristic and the advisor part. */
    bool wanted = request->sites || (request->role == ROLE_BASELINE && !changing);
    bool sites = wanted && !plan->facts.no_sites;
    bool spills = request->spills && (sites || !changing) && plan_advises(plan, STAGE_ALLOCATOR);
    if (!sites && !spills)
        return;
    layout->tracks_locations = true;
    layout->invocation->embeds_flags = changing;
    /* The plugin names the sites, and remarks would cost a tenth of the compile. */
    if (plan->recording.inliner_plugin && !layout->is_plain && !request->fates)
        sites = false;
    if (!sites && !spills)
        return;
    layout->invocation->remarks_name_sites = sites;
    layout->remark_passes = !spills ? "inline" : sites ? "inline|regalloc" : "regalloc";
    if (per_module)
        layout->invocation->remark_files = string_copy("remarks.*");
    else
        layout->invocation->remark_pipe = string_copy("remarks");
}

bool invocation_make(struct invocation *invocation, struct plan *plan,
                     const struct invocation_request *request, struct error *error)
{
    *invocation = (struct invocation){0};
    bool real = request->role == ROLE_REAL;
    if (!real && plan->facts.no_side_runs)
        return FAIL(error, "the compile cannot be repeated: %s", plan->facts.no_side_runs);
    struct layout layout = {.plan = plan, .request = request, .invocation = invocation};
    strings_add_all(&invocation->environment, &plan->environment);
    layout.is_plain = real ? plan->stands_aside : request->role == ROLE_BASELINE;
    strings_add_all(&layout.llvm, &plan->without_models);
    if (plan->job_count && !plan->facts.passes_through && !(real && layout.is_plain)) {
        if (!layout.is_plain)
            open_channels(&layout);
        if (request->llvm)
            strings_add_all(&layout.llvm, request->llvm);
        choose_remarks(&layout);
        strings_add(&invocation->environment, CACHE_OFF);
    }
    layout_choose_plugin(&layout);
    for (const char *const *name = tool_log_variables; !real && *name; name++)
        strings_add(&invocation->environment, *name);
    bool made = (real ? plan->driver->lay_out_real : plan->driver->lay_out_side)(&layout, error);
    for (size_t i = 0; i < plan->job_count; i++)
        if (plan->jobs[i].embeds_flags)
            invocation->embeds_flags = true;
    strings_release(&layout.llvm);
    if (!made)
        invocation_release(invocation);
    return made;
}

void invocation_copy(struct invocation *to, const struct invocation *from)
{
    *to = (struct invocation){
        .steps = memory_allocate(from->step_count + 1, sizeof *to->steps),
        .step_count = from->step_count,
        .remark_pipe = string_copy(from->remark_pipe),
        .remark_files = string_copy(from->remark_files),
        .frames_file = string_copy(from->frames_file),
        .stdout_file = string_copy(from->stdout_file),
        .output_parts = string_copy(from->output_parts),
        .has_records = from->has_records,
        .remarks_name_sites = from->remarks_name_sites,
        .embeds_flags = from->embeds_flags,
    };
    for (size_t i = 0; i < from->step_count; i++)
        strings_add_all(&to->steps[i], &from->steps[i]);
    for (size_t i = 0; i < ADVISOR_KINDS; i++)
        to->channels[i] = string_copy(from->channels[i]);
    strings_add_all(&to->environment, &from->environment);
    strings_add_all(&to->outputs, &from->outputs);
    strings_add_all(&to->added, &from->added);
}

void invocation_release(struct invocation *invocation)
{
    for (size_t i = 0; i < invocation->step_count; i++)
        strings_release(&invocation->steps[i]);
    free(invocation->steps);
    for (size_t i = 0; i < ADVISOR_KINDS; i++)
        free(invocation->channels[i]);
    strings_release(&invocation->environment);
    strings_release(&invocation->outputs);
    strings_release(&invocation->added);
    free(invocation->output_parts);
    free(invocation->remark_pipe);
    free(invocation->remark_files);
    free(invocation->frames_file);
    free(invocation->stdout_file);
    *invocation = (struct invocation){0};
}

void invocation_collect_inputs(const struct invocation *invocation, struct plan *plan,
                               const char *scratch)
{
    if (!invocation->step_count || !plan->driver->collect_inputs)
        return;
    char *path = path_join(scratch, INCLUDED_FILES);
    struct buffer list = {0};
    if (file_read(path, LARGEST_FILE_LIST, &list, NULL) && list.length)
        plan->driver->collect_inputs(plan, list.data);
    buffer_release(&list);
    free(path);
}

static void list_measured(const struct invocation *invocation, const char *scratch,
                          struct strings *paths)
{
    for (size_t i = 0; i < invocation->outputs.count; i++) {
        char *path = path_join(scratch, invocation->outputs.items[i]);
        strings_add(paths, path);
        free(path);
    }
    if (!invocation->output_parts || (paths->count && file_exists(paths->items[0])))
        return;
    struct dirent **entries = NULL;
    int count = scandir(scratch, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (fnmatch(invocation->output_parts, entries[i]->d_name, 0) == 0)
            strings_add_format(paths, "%s/%s", scratch, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

void invocation_measure(const struct invocation *invocation, struct plan *plan, const char *scratch,
                        struct inquiry *inquiry, struct outcome *outcome)
{
    struct buffer digests = {0};
    struct digest digest = {0};
    int64_t total = 0;
    bool comparable = true;
    struct strings paths = {0};
    list_measured(invocation, scratch, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        struct object_size size;
        if (object_measure(path, &plan->tool, inquiry, outcome, &size) &&
            digest_file(path, &digest, NULL)) {
            buffer_append_text(&digests, digest.text);
            total += size.bytes;
            comparable = comparable && !(size.is_whole_file && invocation->embeds_flags);
        }
    }
    strings_release(&paths);
    if (digests.length >= sizeof digest.text)
        digest = digest_bytes(digests.data, digests.length);
    outcome->size = digests.length && comparable ? total : -1;
    outcome->digest = invocation->embeds_flags ? (struct digest){0} : digest;
    buffer_release(&digests);
}
