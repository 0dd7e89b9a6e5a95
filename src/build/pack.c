#include "mlgodb/build/pack.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/build/destination.h"
#include "mlgodb/compiler/driver/portable.h"
#include "mlgodb/trace/sources.h"

void pack_report_release(struct pack_report *report)
{
    strings_release(&report->changed);
    strings_release(&report->missing);
    free(report->obstacle);
    *report = (struct pack_report){0};
}

static void find_changed(struct timeline *timeline, const struct plan *plan,
                         struct strings *changed)
{
    inputs_find_changed(timeline_inputs(timeline), timeline_recording(timeline)->folder, changed);
    for (size_t i = changed->count; plan && i--;)
        if (portable_leaves_out(plan, changed->items[i]))
            strings_remove(changed, i);
}

static bool add_compile(struct timeline *timeline, struct plan *plan,
                        struct pack_contents *contents, const struct pack_report *report,
                        struct error *error)
{
    if (report->changed.count)
        return FAIL(error, "%s had changed when it was packed", report->changed.items[0]);
    if (!portable_check(plan, error))
        return false;
    const struct names *inputs = &timeline_inputs(timeline)->paths;
    bool added = true;
    for (size_t i = 0; added && i < inputs->count; i++) {
        char *path = path_join(timeline_recording(timeline)->folder, inputs->items[i].text);
        added = portable_leaves_out(plan, path) || pack_contents_add_file(contents, path, error);
        free(path);
    }
    if (added)
        portable_restate(plan, contents);
    return added;
}

struct site_files {
    struct names names;
    struct names seen; /* each file with its folder, since naming one looks at the disk */
};

static void add_site_file(const struct timeline *timeline, const struct site *site,
                          const char *file, struct site_files *files)
{
    if (!file)
        return;
    char *key = string_format("%s\n%s", site->folder ? site->folder : "", file);
    size_t known = files->seen.count;
    names_intern(&files->seen, key);
    char *name =
        files->seen.count > known ? timeline_name_source(timeline, site->folder, file) : NULL;
    names_intern(&files->names, name);
    free(name);
    free(key);
}

static bool list_site_files(struct timeline *timeline, struct names *files, struct error *error)
{
    struct decision decision = {0};
    struct site_files found = {0};
    bool listed = true;
    for (int number = 0; listed && number < timeline_branch_count(timeline); number++) {
        struct branch branch = timeline_branch(timeline, number);
        struct timeline *view = timeline_view(timeline, number);
        for (int64_t index = branch.start; listed && index < branch.count; index++) {
            listed = timeline_get(view, index, &decision, error);
            if (listed && decision.has_site) {
                add_site_file(timeline, &decision.site, decision.site.file, &found);
                add_site_file(timeline, &decision.site, decision.site.callee_file, &found);
            }
            struct decision_subject *subject = listed ? decision_range(&decision) : NULL;
            if (subject)
                names_intern(&found.names, subject->range.file);
            subject_free(subject);
        }
        timeline_close(view, NULL);
    }
    decision_release(&decision);
    names_release(&found.seen);
    *files = found.names;
    return listed;
}

static void add_simplified(struct names *paths, const char *folder, const char *name)
{
    char *path = path_join(folder, name);
    char *simple = path_simplify(path);
    names_intern(paths, simple);
    free(simple);
    free(path);
}

/* An edited source is left out, since the sites would point at the wrong lines. */
static bool add_sources(struct timeline *timeline, struct pack_contents *contents,
                        struct pack_report *report, struct error *error)
{
    struct names files = {0};
    struct names changed = {0};
    bool added = list_site_files(timeline, &files, error);
    for (size_t i = 0; i < report->changed.count; i++)
        add_simplified(&changed, timeline_recording(timeline)->folder, report->changed.items[i]);
    for (size_t i = 0; added && i < files.count; i++) {
        const char *file = files.items[i].text;
        char *path = timeline_find_source(timeline, file);
        char *simple = path_simplify(path ? path : "");
        if (!path && !strings_contain(&report->changed, file))
            strings_add(&report->missing, file);
        else if (path && names_find(&changed, simple, strlen(simple)) < 0)
            added = pack_contents_add_file(contents, path, error);
        free(simple);
        free(path);
    }
    names_release(&changed);
    names_release(&files);
    return added;
}

static bool gather(struct timeline *timeline, struct pack_contents *contents,
                   struct pack_report *report, struct error *error)
{
    if (timeline_is_packed(timeline)) {
        const char *known = NULL;
        report->files = timeline_packed_files(timeline, &known);
        report->obstacle = string_copy(known);
        return true;
    }
    struct error obstacle;
    /* Nothing is compiled, so a plugin is neither worth building nor an obstacle. */
    struct recording recording = *timeline_recording(timeline);
    recording_drop_plugin(&recording);
    recording.objective = OBJECTIVE_SIZE;
    struct plan *plan = plan_new(&recording, true, &obstacle);
    find_changed(timeline, plan, &report->changed);
    if (!plan || !add_compile(timeline, plan, contents, report, &obstacle)) {
        pack_contents_release(contents);
        contents->obstacle = string_copy(obstacle.message);
    }
    plan_free(plan);
    if (!add_sources(timeline, contents, report, error))
        return false;
    report->files = contents->paths.count;
    report->obstacle = string_copy(contents->obstacle);
    report->sizes_only = contents->sizes_only;
    return true;
}

bool pack_trace(struct timeline *timeline, const char *path, bool force, struct pack_report *report,
                struct error *error)
{
    if (!timeline_recording(timeline))
        return FAIL(error, "only a trace can be packed; a log or a stream needs no more than gzip");
    struct pack_contents contents = {0};
    struct destination destination = {.path = path, .content = CONTENT_TRACE, .timeline = timeline};
    bool packed = destination_check(&destination, error) &&
                  gather(timeline, &contents, report, error) &&
                  timeline_pack(timeline, &contents, path, force, error);
    pack_contents_release(&contents);
    return packed;
}
