/* The loop of an interactive session: events in, frames out. */
#include <stdlib.h>

#include "mlgodb/base/file.h"
#include "screen.h"
#include "terminal.h"

/* Frames while the compiler works, and the longest that a key's frame waits for its result. */
#define FRAME_SECONDS 0.05
#define SPINNER_SECONDS 0.125
#define KEY_SECONDS 0.008

struct runner {
    struct ui *ui;
    struct terminal *terminal;
    struct timer frame;
    double drawn;
    double pressed; /* when the first key that is not yet drawn came, or 0 */
    bool was_working;
    double started; /* when that began */
    int signal_number;
};

static void on_print(void *data, const char *text)
{
    ui_say(data, false, "%s", text);
}

static void on_error(void *data, const char *message)
{
    ui_say(data, true, "%s", message);
}

/* Returns the path of the layout, or NULL. */
static char *recall(struct ui *ui)
{
    char *folder = folder_for_user("XDG_STATE_HOME", ".local/state", NULL);
    if (!folder)
        return NULL;
    char *history = path_join(folder, "history");
    char *layout = path_join(folder, "layout");
    prompt_keep_history(&ui->prompt, history);
    dividers_load(&ui->dividers, layout);
    free(history);
    free(folder);
    return layout;
}

static void take_events(struct runner *runner)
{
    struct ui *ui = runner->ui;
    struct event event;
    while (!runner->signal_number && !interpreter_has_quit(ui->interpreter) &&
           terminal_event(runner->terminal, &event)) {
        if (runner->pressed == 0)
            runner->pressed = clock_now();
        if (event.kind == EVENT_END)
            runner->signal_number = event.signal_number;
        else if (event.kind == EVENT_KEY)
            input_key(ui, event.key);
        else if (event.kind == EVENT_CLICK)
            input_click(ui, event.column, event.row);
        else if (event.kind == EVENT_RELEASE)
            dividers_drop(&ui->dividers, event.column, event.row);
        else if (event.kind != EVENT_REDRAW)
            input_wheel(ui, event.column, event.row, event.kind == EVENT_WHEEL_UP ? -1 : 1);
        interpreter_poll(ui->interpreter);
    }
}

/* Any turn of the loop may have changed something, so each ends in a frame, now or soon. */
static void draw_when_due(struct runner *runner)
{
    struct ui *ui = runner->ui;
    struct loop *loop = session_loop(ui->session);
    bool working = ui_is_working(ui);
    double now = clock_now();
    double due = runner->drawn + FRAME_SECONDS;
    if (runner->pressed != 0)
        due = runner->pressed + (working && !runner->was_working ? KEY_SECONDS : 0);
    else if (runner->was_working && !working)
        due = now;
    if (now < due) {
        if (ui->scanning)
            ui_scan(ui);
        if (!runner->frame.loop || runner->frame.deadline > due + 0.001)
            timer_start(&runner->frame, loop, due - now, NULL, NULL);
        return;
    }
    if (working && !runner->was_working)
        runner->started = now;
    ui->long_at_work = working && now - runner->started > 2 * SPINNER_SECONDS;
    if (!ui->scanning || runner->pressed == 0)
        ui_scan(ui);
    else
        ui_wake(ui);
    terminal_fit(runner->terminal, &ui->grid);
    frame_draw(ui);
    terminal_show(runner->terminal, &ui->grid);
    runner->drawn = now;
    runner->pressed = 0;
    runner->was_working = working;
    timer_stop(&runner->frame);
    if (working)
        timer_start(&runner->frame, loop, SPINNER_SECONDS, NULL, NULL);
}

bool ui_run(struct ui *ui, int *signal_number, struct error *error)
{
    static const struct interpreter_events events = {.print = on_print, .error = on_error};
    struct loop *loop = session_loop(ui->session);
    struct runner runner = {.ui = ui, .terminal = terminal_open(loop, error)};
    if (!runner.terminal)
        return false;
    ui->has_terminal = true;
    char *layout = recall(ui);
    interpreter_listen(ui->interpreter, &events, ui);
    terminal_fit(runner.terminal, &ui->grid);
    for (;;) {
        take_events(&runner);
        interpreter_poll(ui->interpreter);
        if (ui->asking_to_quit && !input_must_ask_to_quit(ui))
            interpreter_quit(ui->interpreter);
        if (runner.signal_number || interpreter_has_quit(ui->interpreter))
            break;
        draw_when_due(&runner);
        loop_once(loop, -1);
    }
    if (layout && ui->dividers.moved)
        dividers_save(&ui->dividers, layout);
    free(layout);
    *signal_number = runner.signal_number;
    timer_stop(&runner.frame);
    timer_stop(&ui->wake);
    terminal_close(runner.terminal);
    ui->has_terminal = false;
    return true;
}
