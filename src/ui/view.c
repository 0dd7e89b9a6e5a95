#include <inttypes.h>
#include <string.h>

#include "mlgodb/session/value.h"
#include "screen.h"
#include "unasked.h"

enum {
    /* Advisors interleave, but not by much. */
    FARTHEST_PREVIOUS = 200
};

static void find_previous(struct ui *ui)
{
    struct view *view = &ui->view;
    const struct decision *decision = view->decision;
    struct decision *previous = &view->storage[1];
    for (int64_t index = decision->index - 1;
         index >= 0 && decision->index - index <= FARTHEST_PREVIOUS; index--) {
        bool read = index < view->count ? timeline_get(ui_timeline(ui), index, previous, NULL)
                                        : session_row(ui->session, index, previous, NULL);
        if (read && previous->schema->advisor == decision->schema->advisor &&
            strcmp(previous->schema->header.text, decision->schema->header.text) == 0) {
            view->previous = previous;
            return;
        }
    }
}

void view_refresh_status(struct ui *ui)
{
    struct session_status *status = &ui->view.status;
    *status = session_status(ui->session);
    if (!status->question && ui->second)
        status->question = session_status(ui->second).question;
}

void view_refresh(struct ui *ui)
{
    struct view *view = &ui->view;
    view_refresh_status(ui);
    view->traced = timeline_kind(ui_timeline(ui)) == TIMELINE_TRACE;
    view->count = timeline_count(ui_timeline(ui));
    if (view->ahead_from != view->status.cursor || view->ahead < view->count ||
        view->ahead >= view->status.rows)
        view->ahead = 0;
    view->index = view->ahead ? view->ahead : view->status.cursor;
    view->past_end = view->index >= view->status.rows;
    view->predicted = !view->past_end && view->index >= view->count;
    view->decision = NULL;
    view->previous = NULL;
    view->has_candidates = false;
    view->described = false;
    subject_free(view->subject);
    view->subject = NULL;
    int64_t shown = view->past_end ? view->status.rows - 1 : view->index;
    if (shown < 0 || !session_row(ui->session, shown, &view->storage[0], NULL))
        return;
    view->decision = &view->storage[0];
    view->allocating = view->decision->schema->advisor->stage == STAGE_ALLOCATOR;
    view->has_candidates = view->decision->schema->advisor->has_candidates;
    view->subject = decision_subject(view->decision);
    const struct recording *recording = timeline_recording(ui_timeline(ui));
    view->described = view->subject || (view->allocating && recording && recording->plugin &&
                                        (view->status.state == SESSION_WORKING || view->predicted));
    find_previous(ui);
}

void view_explain_absence(struct pane *pane, const char *text)
{
    const struct view *view = &pane->ui->view;
    struct buffer reason = {0};
    if (view->allocating && !view->described)
        session_explain_no_subjects(pane->ui->session, &reason);
    pane_explain(pane, reason.length                       ? reason.data
                       : view->described && !view->subject ? "…"
                                                           : text);
    buffer_release(&reason);
}

void view_release(struct view *view)
{
    subject_free(view->subject);
    for (size_t i = 0; i < COUNT_OF(view->storage); i++)
        decision_release(&view->storage[i]);
}

void view_select(struct ui *ui, int64_t index)
{
    struct view *view = &ui->view;
    if (!view->count)
        return;
    bool predicted = index >= view->count && view->status.rows > view->count;
    session_select(ui->session, predicted ? view->count - 1 : index);
    view->ahead = predicted ? index : 0;
    view->ahead_from = session_status(ui->session).cursor;
    view_refresh(ui);
}

bool view_is_at_cursor(void *data, struct error *error)
{
    struct ui *ui = data;
    const struct fate *unasked = decisions_unasked(ui);
    if (unasked)
        return FAIL(error, "the selected call is no decision: %s%s",
                    unasked->inlined ? "it is inlined by " : "", unasked->site.reason);
    if (ui->view.ahead)
        view_refresh(ui);
    return !ui->view.ahead ||
           FAIL(error, "decision %" PRId64 " is only a prediction: Enter runs to it, Esc goes back",
                ui->view.index);
}

const char *view_note(const struct ui *ui, int64_t index)
{
    for (size_t i = timeline_note_count(ui_timeline(ui)); i--;) {
        const struct note *note = timeline_note(ui_timeline(ui), i);
        if (note->index == index && note_is_in_sight(ui_timeline(ui), note))
            return note->text;
    }
    return NULL;
}

const char *view_demand(struct ui *ui, struct demand *demand,
                        bool (*start)(struct session *session, struct error *error))
{
    const struct view *view = &ui->view;
    if (view->predicted)
        return "This decision is only a prediction.";
    if (!view->decision || view->past_end)
        return "There is no decision here.";
    if (view->status.deferring || session_is_busy(ui->session))
        return NULL;
    uint64_t key =
        hash_mix(timeline_path_hash(ui_timeline(ui), view->index) + (uint64_t)view->index);
    bool allowed = session_plan(ui->session) || session_has_consent(ui->session);
    if (demand->wanted || (allowed && demand->asked != key)) {
        *demand = (struct demand){.asked = key};
        if (!start(ui->session, &demand->failure) && session_status(ui->session).deferring)
            *demand = (struct demand){0};
    }
    return demand->asked == key && *demand->failure.message ? demand->failure.message : NULL;
}
