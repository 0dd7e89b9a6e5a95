#include "mlgodb/compiler/tool/inquiry.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>

#include "mlgodb/base/file.h"

struct question {
    struct question *next;
    struct buffer words; /* the command, with its changes to the environment */
    struct capture answer;
};

static void on_signal(void *data)
{
    *(bool *)data = true;
}

/* The signal is left pending, for the main loop to act on. */
static void wait_unless_interrupted(struct loop *loop, struct capture *answer)
{
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGHUP);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    int signals = signalfd(-1, &endings, SFD_CLOEXEC);
    struct watch watch = {0};
    bool interrupted = false;
    if (signals >= 0)
        watch_start(&watch, loop, signals, POLLIN, on_signal, &interrupted);
    while (!answer->finished && !interrupted)
        loop_once(loop, -1);
    watch_stop(&watch);
    file_close(&signals);
    if (answer->finished)
        return;
    capture_release(answer);
    *answer = (struct capture){.status = 124, .timed_out = true, .finished = true};
}

static bool ask_and_wait(const struct child_options *options, double seconds, bool interruptible,
                         struct capture *answer, struct error *error)
{
    if (!interruptible)
        return capture_run(answer, options, seconds, error);
    struct loop *loop = loop_new();
    bool started = capture_start(answer, loop, options, seconds, NULL, NULL, error);
    if (started)
        wait_unless_interrupted(loop, answer);
    loop_free(loop);
    return started;
}

static void on_answered(void *data)
{
    struct inquiry *inquiry = data;
    inquiry->waiting = false;
    inquiry->retry(inquiry->data);
}

static struct question *find_question(struct inquiry *inquiry, const struct child_options *options)
{
    struct buffer words = {0};
    strings_quote(options->command, &words);
    buffer_append_byte(&words, '\n');
    if (options->environment)
        strings_quote(options->environment, &words);
    for (struct question *known = inquiry->questions; known; known = known->next) {
        if (strcmp(known->words.data, words.data) == 0) {
            buffer_release(&words);
            return known;
        }
    }
    struct question *question = memory_allocate(1, sizeof *question);
    *question = (struct question){.next = inquiry->questions, .words = words};
    return inquiry->questions = question;
}

const struct capture *inquiry_ask(struct inquiry *inquiry, const struct child_options *options,
                                  double seconds, bool interruptible, struct error *error)
{
    struct capture *answer = &find_question(inquiry, options)->answer;
    if (answer->finished)
        return answer;
    if (!inquiry->loop)
        return ask_and_wait(options, seconds, interruptible, answer, error) ? answer : NULL;
    if (!inquiry->waiting)
        inquiry->waiting =
            capture_start(answer, inquiry->loop, options, seconds, on_answered, inquiry, error);
    if (inquiry->waiting)
        error_set(error, "%s has yet to answer", options->command->items[0]);
    return NULL;
}

bool inquiry_check(const struct inquiry *inquiry, const char *program, struct error *error)
{
    return !inquiry->shortage || FAIL(error, "cannot examine %s: %s", program, inquiry->shortage);
}

void inquiry_release(struct inquiry *inquiry)
{
    for (struct question *question; (question = inquiry->questions);) {
        inquiry->questions = question->next;
        capture_release(&question->answer);
        buffer_release(&question->words);
        free(question);
    }
    scratch_release(&inquiry->scratch);
    inquiry->shortage = NULL;
    inquiry->waiting = false;
}
