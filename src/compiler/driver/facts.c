/* What follows from a plan's tool and jobs, whichever driver found them. */
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "driver.h"
#include "mlgodb/base/text.h"
#include "mlgodb/preload/protocol.h"

static bool check_advisors(const struct plan *plan, const struct tool *tool, struct error *error)
{
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++) {
        const struct advisor *advisor = advisor_get(kind);
        if (plan_mentions(plan, advisor->channel_flag))
            return FAIL(error,
                        "the command already has %s: remove it, or give its value to --channel",
                        advisor->channel_flag);
        if (!(plan->recording.advisors & ~tool->channels & ADVISOR_BIT(kind)))
            continue;
        if (!(tool_kind_advisors(tool->kind) & ADVISOR_BIT(kind)))
            return FAIL(error, "%s has no %s, so it never asks the %s advisor; see --advisor",
                        tool_kind_name(tool->kind),
                        advisor->stage == STAGE_INLINER ? "inliner" : "register allocator",
                        advisor->name);
        return FAIL(error,
                    "%s (%s) is too old: it has no interactive channel for the %s advisor, which "
                    "came with LLVM 17; 'mlgodb doctor' lists usable compilers",
                    tool->path, tool->version, advisor->name);
    }
    return true;
}

static void add_tool_input(struct plan *plan, const struct tool *tool)
{
    if (!tool->real_path || !tool->content.digest.text[0])
        return;
    size_t number = plan->inputs.paths.count;
    inputs_add(&plan->inputs, tool->real_path, &tool->content.digest);
    /* The stamp saves reading a program of some hundred megabytes again. */
    if (plan->inputs.paths.count > number)
        plan->inputs.items[number].stamp = tool->content.stamp;
}

static void judge_checkpoints(struct plan *plan)
{
    const struct tool *tool = &plan->tool;
    const char *preloaded = getenv("LD_PRELOAD");
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < (rlim_t)2 * PRELOAD_LIBRARY)
        plan_refuse_checkpoints(plan, "the limit on open files is too low (ulimit -n)");
    else if (preloaded && (strstr(preloaded, "san.so") || strstr(preloaded, "libclang_rt.")))
        plan_refuse_checkpoints(plan, "LD_PRELOAD holds a sanitizer, which must be loaded first");
    else if (plan->side_launcher.count)
        plan_refuse_checkpoints(plan, "the compiler runs behind a launcher");
    else if (plan->job_count > 1)
        plan_refuse_checkpoints(plan, "the command runs several jobs");
    else if (tool_refuse_forking(tool))
        plan_refuse_checkpoints(plan,
                                plan_text(plan, "%s %s", tool->path, tool_refuse_forking(tool)));
    /* Speed is not worth a quarrel with a library of the user's in the real run. */
    plan->facts.preloads = !plan->facts.no_checkpoints && !plan->launcher.count &&
                           !plan->facts.passes_through && !(preloaded && *preloaded);
}

static void judge_sites(struct plan *plan)
{
    struct plan_facts *facts = &plan->facts;
    bool taken = false;
    for (const struct job *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        taken = taken || (!job->idle && job->has_own_remarks);
        if (!job->idle && job->remarks_change_output)
            facts->sites_change_output = true;
    }
    facts->real_names_sites = !taken && !facts->sites_change_output;
    if (!(plan->recording.advisors & advisors_with_sites()))
        facts->no_sites = "only the inliner's decisions have call sites";
    else if (!facts->real_names_sites && facts->no_side_runs)
        facts->no_sites =
            plan_text(plan, "this command's sites need a side run, but %s", facts->no_side_runs);
    if (facts->no_sites)
        facts->real_names_sites = false;
}

const struct tool *plan_tool_of(const struct plan *plan, const struct job *job)
{
    return job->dialect == &dialect_linker && plan->linker.path ? &plan->linker : &plan->tool;
}

/* Where lld compiles bitcode for clang, the two may come from different releases. */
static bool judge_tools(struct plan *plan, struct error *error)
{
    const struct tool *tool = NULL;
    for (const struct job *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        if (job->idle)
            continue;
        const struct tool *earlier = tool;
        tool = plan_tool_of(plan, job);
        if (!check_advisors(plan, tool, error))
            return false;
        if (earlier && earlier->default_misplaced != tool->default_misplaced &&
            plan_advises(plan, STAGE_INLINER))
            return FAIL(error,
                        "%s and %s send the inliner's default differently: compile and link "
                        "in separate commands",
                        earlier->version, tool->version);
        plan_judge_models(plan, job, tool);
        add_tool_input(plan, tool);
        job_collect_inputs(plan, job);
        plan->facts.default_misplaced = tool->default_misplaced;
    }
    plan->facts.passes_through = !tool;
    return true;
}

bool plan_conclude(struct plan *plan, struct error *error)
{
    free(plan->recording.compiler);
    plan->recording.compiler =
        plan->tool.version ? string_format("%s (%s)", plan->tool.path, plan->tool.version) : NULL;
    if (plan->driver == &driver_channel)
        return true;
    plan_default_to(plan, STAGE_INLINER);
    if (!judge_tools(plan, error))
        return false;
    for (size_t i = 0; !plan->facts.passes_through && i < plan->job_count; i++)
        if (plan->jobs[i].idle)
            job_collect_inputs(plan, &plan->jobs[i]);
    if (!plan->job_count)
        plan_refuse_side_runs(plan, "the command compiles nothing");
    judge_checkpoints(plan);
    judge_sites(plan);
    return true;
}

/* The last job that could have asked says most; failing that, the first that could not. */
static const char *explain_jobs(const struct plan *plan)
{
    if (plan->facts.passes_through)
        return plan->job_count ? plan->jobs[0].idle : "the command compiles nothing";
    for (size_t i = plan->job_count; i-- > 0;)
        if (!plan->jobs[i].idle && plan->jobs[i].hint)
            return plan->jobs[i].hint;
    if (plan->driver == &driver_channel)
        return "the compiler sent nothing on the channel; check that it optimises, and has both "
               "the advisor's enabling flag and its channel flag with this base";
    if (plan_advises(plan, STAGE_INLINER) && plan_advises(plan, STAGE_ALLOCATOR))
        return "the inliner asked about no call ('mlgodb why' says what became of each), and the "
               "register allocator had nothing to ask";
    /* Of one stage's advisors, the last is asked most readily, so its silence says most. */
    enum advisor_kind last = ADVISOR_UNKNOWN - 1;
    while (last && !(plan->recording.advisors & ADVISOR_BIT(last)))
        last--;
    return advisor_get(last)->never_asked;
}

void plan_explain_silence(const struct plan *plan, const struct outcome *outcome,
                          const char *output, struct buffer *out)
{
    const char *unknown = output ? strstr(output, "Unknown command line argument '") : NULL;
    if (unknown && (strstr(unknown, "-interactive-") || strstr(unknown, "-enable-ml-inliner")))
        buffer_append_text(out, "the compiler is too old: the interactive channels came with "
                                "LLVM 17");
    else if (outcome && outcome->ending == ENDING_TIMED_OUT)
        buffer_append_text(out, "the compile timed out before it reached an advisor");
    else if (outcome && outcome->ending == ENDING_SIGNALLED)
        buffer_append_text(out, "the compiler was killed before it reached an advisor");
    else if (outcome && outcome->ending != ENDING_EXITED)
        buffer_append_text(out, "the compile was stopped before it reached an advisor");
    else if (outcome && outcome->status != 0)
        buffer_printf(out,
                      "the compile failed with an error (status %d) before it reached an "
                      "advisor",
                      outcome->status);
    else
        text_append_safe(out, explain_jobs(plan));
}
