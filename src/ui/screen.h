/* The screen's state, shared by its parts. */
#ifndef MLGODB_UI_SCREEN_H
#define MLGODB_UI_SCREEN_H

#include "blaming.h"
#include "dividers.h"
#include "figure.h"
#include "keymap.h"
#include "mlgodb/analysis/vocabulary.h"
#include "mlgodb/session/whatif.h"
#include "mlgodb/ui/ui.h"
#include "pane.h"
#include "prompt.h"
#include "scan.h"
#include "spellings.h"

/* Tab visits them in this order. */
enum pane_id {
    PANE_DECISIONS,
    PANE_CANDIDATES,
    PANE_PRIORITY,
    PANE_FEATURES,
    PANE_SOURCE,
    PANE_OUTCOME,
    PANE_DIFF,
    PANE_CONTEXTS,
    PANE_WHATIF,
    PANE_ASSEMBLY,
    PANE_DISASSEMBLY,
    PANE_INLINED,
    PANE_IR,
    PANE_SPILLS,
    PANE_MIR,
    PANE_BLAME,
    PANE_TENSOR,
    PANE_STATS,
    PANE_BREAKPOINTS,
    PANE_BRANCHES,
    PANE_OUTPUT,
    PANE_MESSAGES,
    PANE_SITE,
    PANE_HELP,
    PANES,
    NO_PANE = PANES,
};

extern const struct pane_type pane_decisions, pane_features, pane_source, pane_outcome, pane_diff,
    pane_contexts, pane_whatif, pane_assembly, pane_inlined, pane_ir, pane_tensor, pane_stats,
    pane_breakpoints, pane_branches, pane_output, pane_messages, pane_site, pane_help,
    pane_candidates, pane_priority, pane_spills, pane_blame, pane_mir, pane_disassembly;

/* What the panes show. view_refresh fills it in, and it lasts until the loop's next turn. */
struct view {
    struct session_status status;
    int64_t count;                    /* of recorded decisions */
    int64_t index;                    /* the selected row */
    bool traced;                      /* it is a trace, so it may have sites and sizes */
    bool predicted;                   /* it has not happened yet */
    bool past_end;                    /* it is no decision, so `decision` is the last one */
    bool allocating;                  /* `decision` is the register allocator's */
    bool has_candidates;              /* `decision` picks one of a table */
    bool described;                   /* it has a subject, or one is on its way */
    struct decision_subject *subject; /* of `decision`, or NULL */
    const struct decision *decision;  /* NULL if there is none */
    const struct decision *previous;  /* the last before it with the same header, or NULL */
    struct decision storage[2];

    /* The selection can run ahead over predictions while the session's cursor stays. */
    int64_t ahead;      /* 0 while it does not */
    int64_t ahead_from; /* the cursor at that time */
};

/* What was said since the last key. */
struct notice {
    struct buffer text;
    bool is_error;
};

enum {
    DEFAULT_WIDTH = 80,
    DEFAULT_HEIGHT = 24,
    MOST_HINTS = 24,
};

/* Where a key's name lies in the bar, for the mouse. */
struct hint_place {
    int end;
    int key;
};

struct ui {
    struct session *session;
    struct interpreter *interpreter;
    struct timeline *compared;
    struct session *second; /* on that, once the IR pane has made one; else NULL */
    struct vocabulary *vocabulary;

    struct view view;
    struct spellings spellings;
    struct survey survey;
    struct sieve sieve;
    struct blaming blaming;
    bool scanning;
    bool awaiting;     /* a pane of the last frame lacks something that is on its way */
    struct timer wake; /* turns the loop while sliced work is left */

    struct pane panes[PANES];
    enum pane_id focus;
    enum pane_id guest; /* shown in place of the lower panes, or NO_PANE */
    bool zoomed;
    struct dividers dividers;
    bool failure_shown;
    struct grid grid;
    struct hint_place hints[MOST_HINTS];
    size_t hint_count;

    struct keymap keymap;
    struct prompt prompt;
    char *repeated;     /* what an empty line runs, or NULL */
    char *sought;       /* the last search, or NULL */
    int search_percent; /* -1 unless a search is under way */
    struct notice notice;
    struct buffer messages;
    size_t last_message; /* where the latest notice starts in them */

    bool has_terminal;
    bool long_at_work;  /* for long enough to tell the user how to stop it */
    bool scripted;      /* keys come from the `key` command */
    bool answer_queued; /* the last command that was typed is one that quitting waits for */
    bool asking_to_quit;
    bool question_shown; /* so that a key typed ahead cannot give consent */
    int question_top;    /* rows of a long question above those on show */
    int question_rest;   /* and below them */
};

/* ui.c */
struct timeline *ui_timeline(const struct ui *ui);
/* For `compose`: says which key shows the pane, and what it would then do. */
void ui_offer(struct pane *pane, const char *purpose);
void ui_say(struct ui *ui, bool is_error, const char *format, ...) PRINTF_LIKE(3, 4);
/* For handlers: runs a command straight after the present one. */
void ui_then(struct ui *ui, const char *format, ...) PRINTF_LIKE(2, 3);
/* For `pick`: goes to the decision, and closes the pane that was in its way. */
void ui_go_to(struct ui *ui, int64_t index);
/* Makes the loop turn again at once. */
void ui_wake(struct ui *ui);
/* Does a slice of the scans. */
void ui_scan(struct ui *ui);
bool ui_is_working(struct ui *ui);
/* A script sees the same screen every time, since it waits until background work has settled. */
bool ui_script_must_wait(struct ui *ui);

/* view.c */
void view_refresh(struct ui *ui);
void view_refresh_status(struct ui *ui);
void view_release(struct view *view);
void view_select(struct ui *ui, int64_t index);
/* Fails while the selection has run ahead. `data` is the screen. */
bool view_is_at_cursor(void *data, struct error *error);
/* The last note on the decision that this branch can see, or NULL. */
const char *view_note(const struct ui *ui, int64_t index);

/* For `compose`: says why the decision has no subject, or else the text. */
void view_explain_absence(struct pane *pane, const char *text);

/* Work that a pane asks the session for, once for each decision. Zero-initialise it. */
struct demand {
    bool wanted;    /* the user asked, so it may even raise the question of consent */
    uint64_t asked; /* identifies the decision */
    struct error failure;
};

/* Starts the work if it can. Returns why it could not, or NULL. */
const char *view_demand(struct ui *ui, struct demand *demand,
                        bool (*start)(struct session *session, struct error *error));

/* layout.c */
void layout_arrange(struct ui *ui, struct area body);
/* Takes in what the panes on show wish for; true if they should be arranged again. */
bool layout_learn(struct ui *ui);
void layout_forget(struct ui *ui);
void layout_focus(struct ui *ui, enum pane_id id);
void layout_cycle(struct ui *ui, int step);
/* Undoes one of zoom, a guest pane and focus; false if none is left. */
bool layout_close(struct ui *ui);

/* frame.c: draws everything into ui->grid, at its present size. */
void frame_draw(struct ui *ui);
/* Brings one pane up to date, for a command to act on. */
struct pane *frame_ready(struct ui *ui, enum pane_id id);
/* title.c, footer.c and hints.c */
void title_draw(struct ui *ui);
void footer_draw(struct ui *ui);
void hints_draw(struct ui *ui);

/* input.c */
void input_key(struct ui *ui, int key);
void input_click(struct ui *ui, int column, int row);
void input_wheel(struct ui *ui, int column, int row, int step);
/* Whether leaving now would abandon the user's compile. */
bool input_must_ask_to_quit(struct ui *ui);

/* commands.c and the files of the longer commands */
void commands_add(struct ui *ui);
enum command_result command_screenshot(struct call *call);
enum command_result command_search(struct call *call);
enum command_result command_difference(struct call *call);

/* What one pane asks of another */
/* The decision in a row of the decisions pane, as last composed. */
int64_t decisions_index(const struct ui *ui, int64_t row);
/* The selected feature of the decision on show, or NULL. */
const struct tensor_spec *features_selected(struct ui *ui);
/* Selects that one of its features; NULL changes nothing. */
void features_select(struct ui *ui, const struct tensor_spec *spec);
/* The candidates of the eviction on show, and which of them is chosen. */
struct candidates *features_candidates(struct ui *ui);
/* Adds the allocation score of the function on show and how it differs from the plain build's. */
void outcome_add_score(struct ui *ui, struct line *line);
/* Adds an alternative's allocation score and its difference, in columns of those widths. */
void whatif_add_score(const struct whatif_result *result, size_t number, struct line *line,
                      int score_width, int difference_width);
/* How many rows the site needs at least. */
int site_rows(const struct ui *ui);
/* Whether the decision differs from its partner in the compared recording, or has none. */
bool diff_marks(struct ui *ui, const struct decision *decision);
/* The selected alternative and function of the what-if; false if there is none. */
bool whatif_selected(struct ui *ui, size_t *alternative, const char **function);

#endif
