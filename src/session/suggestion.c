/* What the policy would answer: for the waiting decision, asked once, and for past rows. */
#include "state.h"

#include "mlgodb/build/consult.h"

static void on_policy_ready(void *data)
{
    struct session *session = data;
    session->suggestion.state = SUGGESTION_UNASKED;
    session_advance(session);
}

static enum suggestion_state ask(struct session *session, struct decision *decision)
{
    struct suggestion *suggestion = &session->suggestion;
    struct policies *policies = recall_policies(&session->recall);
    int64_t index = timeline_answered(session->timeline);
    if (!timeline_get(session->timeline, index, decision, &suggestion->failure))
        return SUGGESTION_FAILED;
    if (consult_needs_site(policies, decision, false)) {
        if (!compiles_fetch_sites(session, index))
            return SUGGESTION_UNASKED;
        if (!timeline_get(session->timeline, index, decision, &suggestion->failure))
            return SUGGESTION_FAILED;
        if (!decision->has_site) {
            consult_lack_site(decision, session->scout_trouble, &suggestion->failure);
            return SUGGESTION_FAILED;
        }
    }
    struct question question = {.timeline = session->timeline,
                                .decision = decision,
                                .wake = on_policy_ready,
                                .data = session};
    enum policy_result result = consult(policies, session->plan, &question, &suggestion->advice,
                                        &suggestion->saturated, &suggestion->failure);
    if (result != POLICY_ANSWERED)
        return result == POLICY_PENDING ? SUGGESTION_PENDING : SUGGESTION_FAILED;
    enum advisor_kind kind = decision->schema->advisor->kind;
    suggestion->by = recall_has(&session->recall, session->timeline, index)
                         ? DECISION_BY_HAND
                         : policies_get(session->options.policies, kind, false)->operations->name;
    return SUGGESTION_READY;
}

enum suggestion_state suggestion_fetch(struct session *session)
{
    struct suggestion *suggestion = &session->suggestion;
    if (suggestion->state == SUGGESTION_UNASKED) {
        suggestion->state = ask(session, &suggestion->decision);
        if (suggestion->state == SUGGESTION_FAILED && session->request.kind != REQUEST_MOTION)
            session_say(session, "no suggestion: %s", suggestion->failure.message);
    }
    return suggestion->state;
}

void suggestion_forget(struct session *session)
{
    if (session->suggestion.state == SUGGESTION_PENDING)
        policies_cancel(session->options.policies);
    session->suggestion.state = SUGGESTION_UNASKED;
    session->suggestion.stopped_motion = false;
}

void suggestion_explain_stand_in(struct session *session)
{
    if (policies_keep_state(session->options.policies))
        session_say(session,
                    "an exec: policy is asked only at the frontier: side runs (predictions, "
                    "what-ifs) use the default in its place, and past decisions keep "
                    "their recorded suggestions");
}

static bool work_out(struct session *session, struct decision *decision, struct error *error)
{
    decision->suggested = NULL;
    if (!decision->has_site && consult_needs_site(session->options.policies, decision, true))
        return consult_lack_site(decision, "none is recorded", error);
    struct question question = {.timeline = session->timeline, .decision = decision, .side = true};
    struct buffer advice = {0};
    bool saturated = false;
    bool answered = consult(session->options.policies, session->plan, &question, &advice,
                            &saturated, error) == POLICY_ANSWERED;
    if (answered) {
        size_t number = names_add(&session->advices, advice.data, advice.length);
        decision->suggested = (const uint8_t *)session->advices.items[number].text;
    }
    buffer_release(&advice);
    return answered;
}

bool suggestion_fill(struct session *session, struct decision *decision, struct error *error)
{
    const struct policies *policies = session->options.policies;
    if (!decision->advice && session->waiting) {
        if (session->suggestion.state == SUGGESTION_READY)
            decision->suggested = (const uint8_t *)session->suggestion.advice.data;
        return true;
    }
    if (session->resuggest && decision->schema->advice &&
        !policies_get(policies, decision->schema->advisor->kind, false)->keeps_state)
        return work_out(session, decision, error);
    /* Advice that a policy gave was its suggestion. */
    bool by_hand = decision_is_by_hand(decision);
    if (!decision->suggested)
        decision->suggested =
            decision->advice && !by_hand ? decision->advice : decision->default_advice;
    return true;
}

bool session_set_policy(struct session *session, const char *spec, struct error *error)
{
    /* A misspelt feature leaves the old policy in place. */
    if (!policies_try(session->options.policies, spec, session_advisors(session), session->timeline,
                      error))
        return false;
    suggestion_forget(session);
    if (!policies_set(session->options.policies, spec, session_advisors(session), error))
        return false;
    session->resuggest = true;
    projections_forget(session);
    compiles_reset(session, INT64_MAX);
    suggestion_explain_stand_in(session);
    session_begin_request(session, REQUEST_SETTLE);
    return true;
}
