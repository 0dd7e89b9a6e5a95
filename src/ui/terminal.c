#include "terminal.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define NCURSES_WIDECHAR 1
#include <curses.h>

#include "glyphs.h"
#include "mlgodb/base/file.h"

enum {
    ESCAPE_MILLISECONDS = 25,
    /* From the palette of 256. */
    COLOUR_SELECTED = 24,
    COLOUR_BRIGHT = 231,
};

static const int fatal_signals[] = {SIGSEGV, SIGBUS,  SIGILL,  SIGFPE,  SIGABRT, SIGQUIT,
                                    SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2, SIGTRAP, SIGSYS};
/* From the keyboard, and so meant for the program that has borrowed it. */
static const int lent_signals[] = {SIGINT, SIGQUIT, SIGTSTP, SIGTTOU};

struct terminal {
    struct loop *loop;
    FILE *file;
    int descriptor;
    pid_t owner;
    SCREEN *screen;
    struct watch watch;
    bool readable;
    bool hung_up;
    bool lent;
    struct sigaction before_lending[COUNT_OF(lent_signals)];
    bool ascii;
    int colours;
    /* What a signal handler needs, since it cannot call curses. */
    struct termios modes;
    struct buffer farewell;
    struct sigaction earlier[COUNT_OF(fatal_signals)];
};

/* Signal handlers and atexit take no argument. */
static struct terminal *volatile opened;

static void restore_directly(void)
{
    const struct terminal *terminal = opened;
    if (!terminal || terminal->owner != getpid())
        return;
    file_write_all(terminal->descriptor, terminal->farewell.data, terminal->farewell.length);
    tcsetattr(terminal->descriptor, TCSANOW, &terminal->modes);
}

static void on_fatal_signal(int number)
{
    restore_directly();
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        if (fatal_signals[i] == number)
            sigaction(number, &opened->earlier[i], NULL);
    raise(number);
}

static const char *capability(const char *name)
{
    const char *text = tigetstr(name);
    return text && text != (char *)-1 ? text : "";
}

static void guard(struct terminal *terminal)
{
    static bool registered;
    if (!registered)
        registered = atexit(restore_directly) == 0;
    if (has_mouse())
        buffer_append_text(&terminal->farewell, "\033[?1006;1000l");
    static const char *const resets[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    for (size_t i = 0; i < COUNT_OF(resets); i++) {
        const char *reset = capability(resets[i]);
        const char *padding = strstr(reset, "$<");
        buffer_append(&terminal->farewell, reset,
                      padding ? (size_t)(padding - reset) : strlen(reset));
    }
    opened = terminal;
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        sigaction(fatal_signals[i], NULL, &terminal->earlier[i]);
        if (terminal->earlier[i].sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &(struct sigaction){.sa_handler = on_fatal_signal}, NULL);
    }
}

static void on_input(void *data)
{
    struct terminal *terminal = data;
    struct pollfd state = {.fd = terminal->descriptor, .events = POLLIN};
    terminal->readable = true;
    if (poll(&state, 1, 0) > 0 && (state.revents & (POLLHUP | POLLERR | POLLNVAL)))
        terminal->hung_up = true;
}

static void follow_size(const struct terminal *terminal)
{
    struct winsize size;
    if (ioctl(terminal->descriptor, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    clearok(curscr, TRUE);
}

static bool open_device(struct terminal *terminal, struct error *error)
{
    int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    terminal->descriptor = open("/dev/tty", flags);
    const char *output = ttyname(STDOUT_FILENO);
    if (terminal->descriptor < 0 && output)
        terminal->descriptor = open(output, flags);
    if (terminal->descriptor >= 0 && tcgetattr(terminal->descriptor, &terminal->modes) == 0)
        terminal->file = fdopen(terminal->descriptor, "r+");
    if (terminal->file)
        return true;
    file_close(&terminal->descriptor);
    return FAIL(error, "there is no terminal; use `mlgodb run`, or --batch");
}

static bool start_curses(struct terminal *terminal, struct error *error)
{
    const char *type = getenv("TERM");
    terminal->screen = newterm(NULL, terminal->file, terminal->file);
    if (!terminal->screen || !*capability("cup"))
        return FAIL(error,
                    "cannot draw on a terminal of type \"%s\"; set TERM, or use `mlgodb run` or "
                    "--batch",
                    type ? type : "");
    /* Raw, so that Ctrl-C does not also end the script or make that started mlgodb. */
    raw();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    typeahead(-1);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_MILLISECONDS);
    mouseinterval(0);
    mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    const char *no_colour = getenv("NO_COLOR");
    if (!(no_colour && *no_colour) && has_colors() && start_color() == OK &&
        use_default_colors() == OK)
        terminal->colours = COLORS;
    follow_size(terminal);
    return true;
}

struct terminal *terminal_open(struct loop *loop, struct error *error)
{
    struct terminal *terminal = memory_allocate(1, sizeof *terminal);
    *terminal = (struct terminal){.loop = loop, .owner = getpid(), .ascii = glyphs_are_ascii()};
    loop_catch(loop, SIGWINCH);
    loop_catch(loop, SIGCONT);
    if (!open_device(terminal, error) || !start_curses(terminal, error)) {
        terminal_close(terminal);
        return NULL;
    }
    guard(terminal);
    watch_start(&terminal->watch, loop, terminal->descriptor, POLLIN, on_input, terminal);
    return terminal;
}

void terminal_close(struct terminal *terminal)
{
    if (opened == terminal) {
        terminal_reclaim();
        for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
            sigaction(fatal_signals[i], &terminal->earlier[i], NULL);
        opened = NULL;
    }
    watch_stop(&terminal->watch);
    if (terminal->screen) {
        endwin();
        delscreen(terminal->screen);
    }
    if (terminal->file)
        fclose(terminal->file);
    buffer_release(&terminal->farewell);
    free(terminal);
}

int terminal_lend(void)
{
    struct terminal *terminal = opened;
    terminal->lent = true;
    terminal->readable = false;
    watch_stop(&terminal->watch);
    endwin();
    /* Ctrl-Z stops both programs, but curses must not draw when they go on. */
    for (size_t i = 0; i < COUNT_OF(lent_signals); i++)
        sigaction(lent_signals[i],
                  &(struct sigaction){.sa_handler = lent_signals[i] == SIGTSTP ? SIG_DFL : SIG_IGN},
                  &terminal->before_lending[i]);
    return terminal->descriptor;
}

void terminal_reclaim(void)
{
    struct terminal *terminal = opened;
    if (!terminal || !terminal->lent)
        return;
    /* A shell with job control that was killed has not handed the foreground back. */
    pid_t foreground = tcgetpgrp(terminal->descriptor);
    if (foreground > 0 && kill(-foreground, 0) != 0)
        tcsetpgrp(terminal->descriptor, getpgrp());
    /* The loop blocks Ctrl-C's signal, so it came even though ignored. Ignoring it again discards
     * one that the loop has not read. */
    signal(SIGINT, SIG_IGN);
    loop_take_signal(terminal->loop, SIGINT);
    for (size_t i = 0; i < COUNT_OF(lent_signals); i++)
        sigaction(lent_signals[i], &terminal->before_lending[i], NULL);
    terminal->lent = false;
    follow_size(terminal);
    refresh();
    watch_start(&terminal->watch, terminal->loop, terminal->descriptor, POLLIN, on_input, terminal);
}

void terminal_copy(const char *text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    struct buffer request = {0};
    buffer_append_text(&request, "\033]52;c;");
    for (size_t at = 0, length = strlen(text); at < length; at += 3) {
        uint32_t group = 0;
        for (size_t i = at; i < at + 3; i++)
            group = group << 8 | (i < length ? (unsigned char)text[i] : 0);
        for (size_t i = 0; i < 4; i++)
            buffer_append(&request, at + i <= length ? &digits[group >> (18 - 6 * i) & 63] : "=",
                          1);
    }
    buffer_append_byte(&request, '\a');
    file_write_all(opened->descriptor, request.data, request.length);
    buffer_release(&request);
}

static bool translate_mouse(struct event *event)
{
    MEVENT mouse;
    if (getmouse(&mouse) != OK)
        return false;
    *event = (struct event){.kind = mouse.bstate & BUTTON4_PRESSED   ? EVENT_WHEEL_UP
                                    : mouse.bstate & BUTTON5_PRESSED ? EVENT_WHEEL_DOWN
                                    : mouse.bstate & BUTTON1_PRESSED ? EVENT_CLICK
                                                                     : EVENT_RELEASE,
                            .column = mouse.x,
                            .row = mouse.y};
    return mouse.bstate & (BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED);
}

static bool translate_code(int code, struct event *event)
{
    static const int keys[][2] = {
        {KEY_UP, PRESS_UP},         {KEY_DOWN, PRESS_DOWN},
        {KEY_LEFT, PRESS_LEFT},     {KEY_RIGHT, PRESS_RIGHT},
        {KEY_PPAGE, PRESS_PAGE_UP}, {KEY_NPAGE, PRESS_PAGE_DOWN},
        {KEY_HOME, PRESS_HOME},     {KEY_END, PRESS_END},
        {KEY_DC, PRESS_DELETE},     {KEY_BACKSPACE, PRESS_BACKSPACE},
        {KEY_ENTER, PRESS_ENTER},   {KEY_BTAB, PRESS_BACK_TAB},
    };
    if (code == KEY_MOUSE)
        return translate_mouse(event);
    if (code > KEY_F0 && code <= KEY_F(FUNCTION_KEYS))
        event->key = PRESS_FUNCTION + code - KEY_F0;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] == code)
            event->key = keys[i][1];
    return event->key != 0;
}

/* Reads the rest of an escape sequence that terminfo does not list, whose letters would otherwise
 * be taken for keys. False if the Escape stood alone. */
static bool read_sequence(char *text, size_t size)
{
    int opener = getch();
    int next = opener == '[' || opener == 'O' ? getch() : ERR;
    if (next == ERR) {
        if (opener != ERR)
            ungetch(opener);
        return false;
    }
    size_t length = 0;
    for (; next >= ' ' && next < '@'; next = getch())
        if (length + 2 < size)
            text[length++] = (char)next;
    text[length++] = (char)(next >= '@' && next < 0x7f ? next : '?');
    text[length] = '\0';
    return true;
}

/* Understands the commonest: arrows in either mode or with a modifier, and SGR mouse reports. */
static bool translate_sequence(const char *text, struct event *event)
{
    static const char finals[] = "ABCDHF";
    static const int keys[] = {PRESS_UP,   PRESS_DOWN, PRESS_RIGHT,
                               PRESS_LEFT, PRESS_HOME, PRESS_END};
    char final = text[strlen(text) - 1];
    if (strchr(finals, final)) {
        event->key = keys[strchr(finals, final) - finals];
        return true;
    }
    if (*text != '<' || (final != 'M' && final != 'm'))
        return false;
    char *end = NULL;
    long button = strtol(text + 1, &end, 10);
    event->column = clamp_cells(strtol(end + (*end == ';'), &end, 10), 1, COLS) - 1;
    event->row = clamp_cells(strtol(end + (*end == ';'), &end, 10), 1, LINES) - 1;
    if (button == 0)
        event->kind = final == 'M' ? EVENT_CLICK : EVENT_RELEASE;
    else
        event->kind = button == 64 ? EVENT_WHEEL_UP : EVENT_WHEEL_DOWN;
    return button == 0 || button == 64 || button == 65;
}

static bool translate_character(const struct terminal *terminal, int character, struct event *event)
{
    char sequence[32];
    if (character == PRESS_ESCAPE && read_sequence(sequence, sizeof sequence))
        return translate_sequence(sequence, event);
    event->key = character == '\n' ? PRESS_ENTER : character == '\b' ? PRESS_BACKSPACE : character;
    /* The handler that curses installed restores the terminal, stops, and takes it again. */
    if (character == CONTROL('z'))
        kill(0, SIGTSTP);
    if (character == CONTROL('z') || character == CONTROL('l')) {
        follow_size(terminal);
        event->kind = EVENT_REDRAW;
    }
    return character != 0;
}

static bool take_signal(struct terminal *terminal, struct event *event)
{
    struct loop *loop = terminal->loop;
    if (loop_take_signal(loop, SIGTERM)) {
        *event = (struct event){.kind = EVENT_END, .signal_number = SIGTERM};
    } else if (loop_take_signal(loop, SIGHUP) || terminal->hung_up) {
        *event = (struct event){.kind = EVENT_END, .signal_number = SIGHUP};
    } else if (!terminal->lent && loop_take_signal(loop, SIGINT)) {
        event->key = CONTROL('c');
    } else if (!terminal->lent &&
               (loop_take_signal(loop, SIGWINCH) || loop_take_signal(loop, SIGCONT))) {
        follow_size(terminal);
        event->kind = EVENT_REDRAW;
    } else {
        return false;
    }
    return true;
}

bool terminal_event(struct terminal *terminal, struct event *event)
{
    *event = (struct event){.kind = EVENT_KEY};
    if (take_signal(terminal, event))
        return true;
    while (terminal->readable) {
        wint_t code = 0;
        int result = get_wch(&code);
        *event = (struct event){.kind = EVENT_KEY};
        if ((result == OK && translate_character(terminal, (int)code, event)) ||
            (result == KEY_CODE_YES && translate_code((int)code, event)))
            return true;
        terminal->readable = result != ERR;
    }
    return false;
}

void terminal_fit(const struct terminal *terminal, struct grid *grid)
{
    set_term(terminal->screen);
    grid_reset(grid, COLS, LINES);
}

struct ink {
    attr_t attributes;
    short pair;
};

/* Backgrounds always come with a foreground, so that they read on light and dark terminals. */
static struct ink choose_ink(const struct terminal *terminal, unsigned style)
{
    static const int shades[SHADE_LEVELS] = {237, 240, 94, 130};
    static const int bright[] = {COLOUR_BRIGHT, 217, 157, 227, 153, 219, 159, COLOUR_BRIGHT};
    bool rich = terminal->colours >= 256;
    unsigned colour = style & STYLE_COLOUR_MASK;
    unsigned shade = (style & STYLE_SHADE_MASK) / STYLE_SHADE;
    int front = colour ? (int)colour : -1;
    int back = -1;
    attr_t attributes = (style & STYLE_BOLD ? A_BOLD : 0) | (style & STYLE_ITALIC ? A_ITALIC : 0);
    if (style & STYLE_SELECTED) {
        front = rich ? bright[colour] : -1;
        back = rich ? COLOUR_SELECTED : -1;
        attributes |= rich ? 0 : A_REVERSE;
    } else if (shade && rich) {
        front = COLOUR_BRIGHT;
        back = shades[shade - 1];
    } else if (shade) {
        front = shade > 1 ? COLOR_YELLOW : -1;
        attributes |= (shade > 2 ? A_BOLD : 0) | (shade > 3 ? A_REVERSE : 0);
    } else if (style & STYLE_DIM) {
        attributes |= A_DIM;
    }
    int pair = terminal->colours && (front >= 0 || back >= 0) ? alloc_pair(front, back) : 0;
    return (struct ink){.attributes = attributes, .pair = (short)(pair > 0 ? pair : 0)};
}

static void show_row(const struct terminal *terminal, const struct cell *cells, int width, int row)
{
    cchar_t *characters = memory_allocate((size_t)width + 1, sizeof *characters);
    int count = 0;
    unsigned style = STYLE_PLAIN;
    struct ink ink = {0};
    for (const struct cell *cell = cells; cell < cells + width; cell++) {
        if (!cell->character && !terminal->ascii)
            continue;
        if (cell->style != style) {
            style = cell->style;
            ink = choose_ink(terminal, style);
        }
        wchar_t text[CELL_MARKS + 2] = {(unsigned char)glyph_to_ascii(cell->character)};
        for (int i = 0; !terminal->ascii && i <= CELL_MARKS; i++)
            text[i] = (wchar_t)(i ? cell->marks[i - 1] : cell->character);
        setcchar(&characters[count++], text, ink.attributes, ink.pair, NULL);
    }
    mvadd_wchnstr(row, 0, characters, count);
    free(characters);
}

void terminal_show(struct terminal *terminal, const struct grid *grid)
{
    if (terminal->lent)
        return;
    for (int row = 0; row < grid->height; row++)
        show_row(terminal, grid->cells + (size_t)row * (size_t)grid->width, grid->width, row);
    move(grid->cursor_row, grid->cursor_column);
    refresh();
    curs_set(grid->has_cursor);
}
