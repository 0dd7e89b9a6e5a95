/* The work behind a `struct code`. */
#ifndef MLGODB_SESSION_CODE_VIEW_H
#define MLGODB_SESSION_CODE_VIEW_H

#include "mlgodb/session/code.h"

struct code_view;

/* A compile that has succeeded. Both must outlive the view. */
struct compiled {
    struct timeline *timeline;
    struct build *build;
};

struct code_request {
    const char *function;
    struct compiled before; /* zeroed for a listing of `after` alone */
    struct compiled after;
    enum assembly_extent extent;
    enum notes_detail detail;
};

NEVER_NULL struct code_view *code_view_new(struct session *session);
/* Turns to the request if it is a new one, and takes in what has finished. */
const struct code *code_view_fetch(struct code_view *view, const struct code_request *request);
/* Both accept NULL. */
bool code_view_is_running(const struct code_view *view);
void code_view_free(struct code_view *view);

/* session_start_disassembly, with a choice of notes. */
bool disassembly_start(struct session *session, const char *glob, enum notes_detail detail,
                       struct error *error);

#endif
