/* `exec:COMMAND`: a program that reads each decision as a line of JSON and replies with one. */
#include <stdlib.h>

#include "dialogue.h"
#include "kinds.h"
#include "mlgodb/base/hash.h"
#include "mlgodb/base/text.h"

enum {
    DEFAULT_TIMEOUT = 30,
    ERROR_LINES = 12,
    ERROR_BYTES = 1200, /* so that the end of a traceback fits in a struct error */
};

struct exec_policy {
    struct policy policy;
    char *command;
    struct dialogue dialogue;
    uint64_t subject; /* identifies the decision that was sent last */
    bool has_answer;  /* to that decision */
    struct buffer answer;
    loop_callback *wake;
    void *data;
};

/* The same index on another branch is another decision. */
static uint64_t identify(const struct question *question)
{
    const struct decision *decision = question->decision;
    uint64_t path =
        question->timeline ? timeline_path_hash(question->timeline, decision->index) : 0;
    return hash_bytes(hash_mix(path) ^ (uint64_t)decision->index, decision->raw,
                      decision->schema->header.observation_size);
}

static void append_errors(const struct dialogue *dialogue, const char *heading, struct buffer *out)
{
    struct buffer lines = {0};
    text_append_last_lines(&lines, dialogue->errors.data, dialogue->errors.length, ERROR_LINES);
    if (lines.length > ERROR_BYTES)
        buffer_consume(&lines, lines.length - ERROR_BYTES);
    if (lines.length) {
        buffer_append_text(out, heading);
        text_append_safe_lines(out, lines.data, lines.length);
    }
    buffer_release(&lines);
}

/* The program is ended, so that asking again starts it afresh. */
static enum policy_result fail(struct exec_policy *self, const char *cause, struct error *error)
{
    struct buffer message = {0};
    text_append_safe(&message, cause);
    dialogue_stop(&self->dialogue);
    append_errors(&self->dialogue, "; its stderr ends:\n", &message);
    buffer_clear(&self->dialogue.errors);
    error_set(error, "%s", message.data);
    buffer_release(&message);
    self->dialogue.has_reply = false;
    self->has_answer = false;
    return POLICY_FAILED;
}

/* Legality is checked here too, so that the error can show the program's stderr. */
static bool parse_reply(const struct buffer *reply, const struct decision *decision,
                        struct buffer *advice, struct error *error)
{
    const struct schema *schema = decision->schema;
    json_t *root = json_loadb(buffer_text(reply), reply->length, JSON_DECODE_ANY, NULL);
    const json_t *value = json_is_object(root) ? json_object_get(root, "advice") : root;
    bool parsed = !root    ? FAIL(error, "it is not JSON")
                  : !value ? FAIL(error, "the object has no \"advice\"")
                           : tensor_from_json(schema->advice, value, advice, error);
    json_decref(root);
    if (!parsed)
        return FAIL_PREFIX(error, "its reply '%.60s' is not advice", buffer_text(reply));
    return schema->advisor->check(schema, decision->features, advice->data, error) ||
           FAIL_PREFIX(error, "it gave illegal advice");
}

static enum policy_result send_decision(struct exec_policy *self, const struct decision *decision,
                                        struct error *error)
{
    if (self->dialogue.state == DIALOGUE_STOPPED &&
        !dialogue_start(&self->dialogue, self->command, error))
        return POLICY_FAILED;
    /* It sees neither a recorded answer, nor a site that only happens to be known in time. */
    struct decision shown = *decision;
    shown.has_site = decision->has_site && self->policy.needs_site;
    shown.suggested = shown.advice = shown.score = NULL;
    shown.by = NULL;
    struct buffer line = {0};
    decision_format_json(&shown, &line);
    dialogue_send(&self->dialogue, line.data);
    buffer_release(&line);
    return POLICY_PENDING;
}

/* Brings the answer to the question into `self->answer`, or starts to. */
static enum policy_result obtain(struct exec_policy *self, const struct question *question,
                                 struct error *error)
{
    struct dialogue *dialogue = &self->dialogue;
    uint64_t subject = identify(question);
    if (subject == self->subject && self->has_answer)
        return POLICY_ANSWERED;
    dialogue_poll(dialogue);
    if (subject == self->subject && dialogue->has_reply) {
        struct error cause;
        self->has_answer = parse_reply(&dialogue->reply, question->decision, &self->answer, &cause);
        return self->has_answer ? POLICY_ANSWERED : fail(self, cause.message, error);
    }
    if (dialogue->state == DIALOGUE_BROKEN)
        return fail(self, dialogue->trouble.message, error);
    self->wake = question->wake;
    self->data = question->data;
    /* The reply to a cancelled question has to be awaited too, and is then dropped. */
    if (dialogue->state == DIALOGUE_WAITING)
        return POLICY_PENDING;
    self->subject = subject;
    self->has_answer = false;
    return send_decision(self, question->decision, error);
}

static enum policy_result ask(struct policy *policy, const struct question *question,
                              struct buffer *advice, struct error *error)
{
    struct exec_policy *self = (struct exec_policy *)policy;
    if (question->side) {
        advice_default(question->decision, advice);
        return POLICY_ANSWERED;
    }
    enum policy_result result = obtain(self, question, error);
    if (result == POLICY_ANSWERED)
        buffer_assign(advice, self->answer.data, self->answer.length);
    return result;
}

static void cancel(struct policy *policy)
{
    ((struct exec_policy *)policy)->wake = NULL;
}

static void on_settled(void *data)
{
    struct exec_policy *self = data;
    loop_callback *wake = self->wake;
    self->wake = NULL;
    if (wake)
        wake(self->data);
}

static void report(struct policy *policy, struct buffer *out)
{
    struct dialogue *dialogue = &((struct exec_policy *)policy)->dialogue;
    dialogue_poll(dialogue);
    if (dialogue->state == DIALOGUE_BROKEN && dialogue->misbehaved) {
        buffer_append_text(out, "the exec: policy failed after its last answer: ");
        text_append_safe(out, dialogue->trouble.message);
        buffer_append_byte(out, '\n');
    }
    size_t before = out->length;
    append_errors(dialogue, "the exec: policy's stderr ends:\n", out);
    if (out->length > before)
        buffer_append_byte(out, '\n');
}

static void release(struct policy *policy)
{
    struct exec_policy *self = (struct exec_policy *)policy;
    dialogue_end(&self->dialogue);
    buffer_release(&self->answer);
    free(self->command);
}

static const struct policy_operations operations = {
    .name = "exec",
    .ask = ask,
    .cancel = cancel,
    .report = report,
    .free = release,
};

struct policy *exec_policy_new(const char *argument, const struct policy_options *options,
                               struct error *error)
{
    if (!options || !options->loop) {
        error_set(error, "a program cannot answer here");
        return NULL;
    }
    struct exec_policy *self = policy_allocate(sizeof *self, &operations);
    self->command = string_copy(argument);
    self->dialogue = (struct dialogue){
        .loop = options->loop,
        .timeout = options->timeout > 0 ? options->timeout : DEFAULT_TIMEOUT,
        .settled = on_settled,
        .data = self,
    };
    self->policy.needs_site = options->sites;
    self->policy.keeps_state = true;
    self->policy.keeps_size_cap = true;
    return &self->policy;
}
