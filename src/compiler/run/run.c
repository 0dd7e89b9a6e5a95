#include <fcntl.h>
#include <math.h>
#include <stdlib.h>

#include "holder.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/gauge.h"
#include "run_private.h"

/* Regular files cannot be polled, so they are read this long after an answer. */
static const double remark_file_seconds = 0.02;
/* The next decision may be far off, so the answer to a request is looked for this often. */
static const double request_seconds = 0.005;
/* Longer than most gaps between decisions, and than a tick of the clock that stamps files. */
static const double suspicious_seconds = 0.1;

void run_progress_release(struct run_progress *progress)
{
    invocation_release(&progress->invocation);
    for (size_t i = 0; i < ADVISOR_KINDS; i++)
        run_channel_release(&progress->channels[i]);
    remarks_free(progress->remarks);
    run_records_release(&progress->records);
}

static void destroy(struct run *run)
{
    run_progress_release(&run->progress);
    buffer_release(&run->relayed);
    buffer_release(&run->complaints);
    rewording_free(run->rewording);
    if (run->outcome)
        outcome_free(run->outcome);
    free(run);
}

void run_call(struct run *run, void (*action)(struct run *run))
{
    run->in_callback = true;
    action(run);
    run->in_callback = false;
    if (run->freed)
        destroy(run);
}

void run_halt(struct run *run)
{
    run_release_process(run);
    run_end_strays(run);
    watch_stop(&run->remark_watch);
    timer_stop(&run->remark_timer);
    timer_stop(&run->request_timer);
    timer_stop(&run->timeout_timer);
    timer_stop(&run->dispatch_timer);
    run->asking = NULL;
}

void run_free(struct run *run)
{
    if (!run)
        return;
    run_halt(run);
    run_close_outputs(run);
    capture_release(&run->score);
    linking_release(&run->linking);
    inquiry_release(&run->inquiry);
    strings_release(&run->llvm);
    remark_source_close(&run->remark_source);
    file_close(&run->folder);
    file_close(&run->library);
    scratch_release(&run->scratch);
    run->freed = true;
    if (!run->in_callback)
        destroy(run);
}

static void time_out(struct run *run)
{
    char *message = string_format("the compiler timed out after %g s", run->options.timeout);
    run_end(run, ENDING_TIMED_OUT, RUN_STATUS_TIMED_OUT, message);
    free(message);
}

static void on_timeout(void *data)
{
    run_call(data, time_out);
}

void run_start_clock(struct run *run)
{
    run->working_since = clock_now();
    gauge_wake(loop_gauge(run->options.loop));
    if (run->options.timeout > 0)
        timer_start(&run->timeout_timer, run->options.loop,
                    fmax(run->options.timeout - run->progress.worked, 0), on_timeout, run);
}

static void stop_clock(struct run *run, const struct run_channel *waiting)
{
    double seconds = run->working_since > 0 ? clock_now() - run->working_since : 0;
    /* While mlgodb was suspended, the compiler may long have been waiting. */
    double age = seconds > suspicious_seconds ? run_channel_age(waiting) : 0;
    run->progress.worked +=
        age > 0 && age < seconds + suspicious_seconds ? fmax(seconds - age, 0) : seconds;
    run->working_since = 0;
    timer_stop(&run->timeout_timer);
}

void run_report_sites(struct run *run)
{
    if (!run->options.sites || !run->events.site)
        remarks_drop_sites(run->progress.remarks);
    int64_t index = 0;
    struct site site;
    while (!run->freed && remarks_take_site(run->progress.remarks, &index, &site)) {
        rewording_add_site(run->rewording, index, &site);
        if (run->events.site && index >= run->first_index)
            run->events.site(run->options.data, index, &site);
    }
}

void run_report_instructions(struct run *run)
{
    struct buffer *text = &run->progress.records.instructions;
    if (text->length && !run->freed && run->events.instructions)
        run->events.instructions(run->options.data, run->progress.index - 1, text->data,
                                 buffer_text(&run->progress.records.their_recount));
    buffer_clear(text);
}

static void on_request_timer(void *data);

static void look_for_instructions(struct run *run)
{
    struct error error;
    if (!run->progress.records.request || run->asking)
        return;
    if (!run_records_read(&run->progress.records, &error)) {
        run_end(run, ENDING_FAILED, RUN_STATUS_FAILED, error.message);
        return;
    }
    timer_start(&run->request_timer, run->options.loop, request_seconds, on_request_timer, run);
    run_report_instructions(run);
}

static void on_request_timer(void *data)
{
    run_call(data, look_for_instructions);
}

void run_renumber(struct run *run, int64_t index)
{
    run->progress.index = index;
}

bool run_request_instructions(struct run *run)
{
    return run->asking && run_records_request(&run->progress.records, run->scratch.path);
}

static void read_remarks(struct run *run)
{
    remark_source_read(&run->remark_source, false, run->progress.remarks);
    run_report_sites(run);
}

static void on_remarks(void *data)
{
    run_call(data, read_remarks);
}

ptrdiff_t run_read_channels(struct run *run, struct error *error)
{
    ptrdiff_t total = 0;
    for (enum advisor_kind kind = 0; kind < ADVISOR_KINDS; kind++) {
        struct run_channel *channel = &run->progress.channels[kind];
        ptrdiff_t got = channel->reader ? run_channel_read(channel, error) : 0;
        if (got < 0) {
            error_prefix(error, "cannot follow the compiler's %s%sstream at decision %lld",
                         kind == ADVISOR_UNKNOWN ? "" : advisor_get(kind)->name,
                         kind == ADVISOR_UNKNOWN ? "" : " ", (long long)run->progress.index);
            return -1;
        }
        total += got;
    }
    return total;
}

/* An allocator sends no header for a module without functions, so every channel has a say. The
 * compiler is waiting, so all the headers that it has written can be read now. */
static bool enter_module(struct run *run, struct error *error)
{
    if (run_read_channels(run, error) < 0)
        return false;
    int64_t module = run->progress.module;
    for (size_t i = 0; i < ADVISOR_KINDS; i++)
        if (run->progress.channels[i].headers - 1 > module)
            module = run->progress.channels[i].headers - 1;
    if (module != run->progress.module && !run->resumed)
        invocation_collect_inputs(&run->progress.invocation, run->options.plan, run->scratch.path);
    run->progress.module = module;
    return true;
}

static struct run_channel *waiting_channel(struct run *run)
{
    for (size_t i = 0; i < ADVISOR_KINDS; i++)
        if (run->progress.channels[i].waiting)
            return &run->progress.channels[i];
    return NULL;
}

static void dispatch(struct run *run)
{
    struct run_channel *channel = run->asking ? NULL : waiting_channel(run);
    if (!channel)
        return;
    stop_clock(run, channel);
    struct error error;
    if ((channel->new_module && !enter_module(run, &error)) ||
        !run_records_read(&run->progress.records, &error)) {
        run_end(run, ENDING_FAILED, RUN_STATUS_FAILED, error.message);
        return;
    }
    /* Otherwise remarks wait until the compiler has its answer and is busy again. */
    if (channel->new_module || run->options.prompt_sites || run->options.forkable) {
        remark_source_read(&run->remark_source, channel->new_module, run->progress.remarks);
        run_report_sites(run);
    }
    run_report_instructions(run);
    if (run->freed)
        return;
    run->asking = channel;
    run->observation = (struct observation){
        .schema = channel->schema,
        .module = run->progress.module,
        .context = buffer_text(&channel->context),
        .number = channel->number,
        .bytes = (const uint8_t *)buffer_text(&channel->observation),
        .default_misplaced =
            channel->schema->default_feature && plan_facts(run->options.plan)->default_misplaced,
    };
    run_records_describe(&run->progress.records, run->options.sites, &run->observation);
    if (run->events.decision)
        run->events.decision(run->options.data, run->progress.index, &run->observation);
}

static void on_dispatch(void *data)
{
    run_call(data, dispatch);
}

void run_dispatch_soon(struct run *run)
{
    timer_start(&run->dispatch_timer, run->options.loop, 0, on_dispatch, run);
}

static void serve_channels(struct run *run)
{
    struct error error;
    if (run_read_channels(run, &error) < 0 || !run_attach(run, &error))
        run_end(run, ENDING_FAILED, RUN_STATUS_FAILED, error.message);
    else if (run->progress.channels[ADVISOR_UNKNOWN].closed_by_compiler)
        run_step_ended(run, 0, false);
    else
        dispatch(run);
}

static void on_channel(void *data)
{
    run_call(data, serve_channels);
}

void run_answer(struct run *run, const void *advice)
{
    struct run_channel *channel = run->asking;
    if (!channel)
        return;
    const struct schema *schema = channel->schema;
    run_channel_answer(channel, run->options.loop, advice);
    bool spinning = loop_expect_reply(run->options.loop);
    if (run->library >= 0 || run->resumed)
        run_channel_set_spinning(channel, spinning);
    run_records_answer(&run->progress.records, schema, advice);
    if (schema->advisor->has_sites) {
        bool inlined = number_to_real(tensor_get(schema->advice, advice, 0)) != 0;
        rewording_add_decision(run->rewording, run->progress.index, &schema->header,
                               run->observation.bytes, inlined);
        if (run->observation.site)
            rewording_add_site(run->rewording, run->progress.index, run->observation.site);
        if (run->progress.invocation.remarks_name_sites)
            remarks_expect(run->progress.remarks, run->progress.index, &schema->header,
                           run->observation.bytes, inlined);
    }
    if (run->remark_source.pattern && !run->remark_timer.loop)
        timer_start(&run->remark_timer, run->options.loop, remark_file_seconds, on_remarks, run);
    if (run->progress.records.request)
        timer_start(&run->request_timer, run->options.loop, request_seconds, on_request_timer, run);
    run->asking = NULL;
    run->progress.index++;
    run_start_clock(run);
    if (waiting_channel(run))
        run_dispatch_soon(run);
}

static void on_answered(void *data);

struct run *run_new(const struct run_options *options, const char *family, struct error *error)
{
    struct run *run = memory_allocate(1, sizeof *run);
    *run = (struct run){
        .options = *options,
        .events = options->events ? *options->events : (struct run_events){0},
        .inquiry = {.loop = options->loop, .retry = on_answered, .data = run},
        .family = family,
        .progress.module = -1,
        .kills = shortage_count_kills(),
        .process = {.control = -1, .exit_descriptor = -1},
        .outputs = {{.ends = {-1, -1}}, {.ends = {-1, -1}}},
        .remark_source.pipe = -1,
        .folder = -1,
        .library = -1,
    };
    if (family ? scratch_make_in(&run->scratch, family, error) : scratch_make(&run->scratch, error))
        return run;
    free(run);
    return NULL;
}

static bool open_channel(struct run *run, struct run_channel *channel, const char *name,
                         struct error *error)
{
    char *base = path_join(run->scratch.path, name);
    bool opened = run_channel_open(channel, base, error) &&
                  (!run->progress.invocation.step_count || run_channel_hold(channel, error));
    free(base);
    channel->is_serial = plan_facts(run->options.plan)->preloads;
    if (opened)
        watch_start(&channel->read_watch, run->options.loop, channel->stream_pipe, POLLIN,
                    on_channel, run);
    return opened;
}

bool run_open(struct run *run, struct error *error)
{
    const struct invocation *invocation = &run->progress.invocation;
    for (size_t i = 0; i < ADVISOR_KINDS; i++)
        if (invocation->channels[i] &&
            !open_channel(run, &run->progress.channels[i], invocation->channels[i], error))
            return false;
    if (invocation->has_records &&
        !run_records_open(&run->progress.records, run->scratch.path, error))
        return false;
    if (!remark_source_open(&run->remark_source, invocation, run->scratch.path, error))
        return false;
    if (run->remark_source.pipe >= 0)
        watch_start(&run->remark_watch, run->options.loop, run->remark_source.pipe, POLLIN,
                    on_remarks, run);
    if (run->options.forkable) {
        run->folder = open(run->scratch.path, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (run->folder < 0)
            return FAIL_ERRNO(error, "cannot open %s", run->scratch.path);
    }
    return run_open_outputs(run, error);
}

static bool lay_out_and_start(struct run *run, struct error *error)
{
    const struct run_options *options = &run->options;
    const struct recording *recording = plan_recording(options->plan);
    /* Any run may start from this one's checkpoints, and the size cap shows only where
     * sites are named. */
    bool remarks_help =
        options->forkable || (recording->size_cap && options->role != ROLE_BASELINE);
    struct invocation_request request = {
        .role = options->role,
        .inquiry = &run->inquiry,
        .scratch = run->scratch.path,
        .scratch_for_compiler = options->forkable ? PRELOAD_FOLDER_PATH : run->scratch.path,
        .sites =
            options->sites || (remarks_help && !plan_facts(options->plan)->sites_change_output),
        .fates = options->fates != NULL,
        .spills = options->spills || options->forkable,
        .llvm = &run->llvm,
    };
    if (!invocation_make(&run->progress.invocation, options->plan, &request, error))
        return run->inquiry.waiting;
    return run_open(run, error) && run_watch_strays(run, error) &&
           (!run->progress.invocation.step_count || run_start_step(run, error));
}

static void start_late(struct run *run)
{
    struct error error;
    if (!lay_out_and_start(run, &error))
        run_end(run, ENDING_FAILED, RUN_STATUS_FAILED, error.message);
}

static void on_answered(void *data)
{
    struct run *run = data;
    run_call(run, run->outcome ? run_measure : start_late);
}

struct run *run_start(const struct run_options *options, struct error *error)
{
    return run_start_in(options, NULL, error);
}

struct run *run_start_in(const struct run_options *options, const char *family, struct error *error)
{
    scratch_clear_stale();
    struct run *run = run_new(options, family, error);
    if (!run)
        return NULL;
    run->progress.remarks = remarks_new();
    remarks_list_fates(run->progress.remarks, options->fates);
    if (options->role == ROLE_REAL)
        run->rewording = rewording_new(options->plan);
    if (options->llvm)
        strings_add_all(&run->llvm, options->llvm);
    bool forks = options->forkable && options->role != ROLE_REAL && options->role != ROLE_BASELINE;
    run->refusal = forks ? plan_facts(options->plan)->no_checkpoints : NULL;
    run->options.forkable = forks && !run->refusal;
    if (run->options.forkable)
        run->library = forking_open_library(&run->refusal);
    else if (options->answers_at_once && plan_facts(options->plan)->preloads)
        run->library = forking_open_library(&(const char *){NULL});
    if (lay_out_and_start(run, error))
        return run;
    run_free(run);
    return NULL;
}

const char *run_scratch(const struct run *run)
{
    return run->scratch.path;
}

pid_t run_pid(const struct run *run)
{
    const struct run_process *process = &run->process;
    if (process->forked.pid)
        return process->forked.pid;
    pid_t holder = run->asking ? holder_find(run->asking->stream_path) : 0;
    if (holder)
        return holder;
    return process->attached ? process->attached : process->child.pid;
}

void run_outputs(const struct run *run, struct strings *paths)
{
    const struct strings *outputs = &run->progress.invocation.outputs;
    for (size_t i = 0; i < outputs->count; i++) {
        char *path = path_join(run->scratch.path, outputs->items[i]);
        strings_add(paths, path);
        free(path);
    }
}
