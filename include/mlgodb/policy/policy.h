/* Policies: whatever answers decisions in place of a person. */
#ifndef MLGODB_POLICY_POLICY_H
#define MLGODB_POLICY_POLICY_H

#include "mlgodb/base/loop.h"
#include "mlgodb/trace/timeline.h"

struct policy;
struct policies;

struct question {
    struct timeline *timeline; /* holds the decision and those before it */
    const struct decision *decision;
    struct policy *model; /* the set fills this in, from policies_model */
    bool side; /* asked for a side run, so it must leave no mark on the policy's counts */
    /* Called from the loop when a pending answer is there; then ask the same question again. */
    loop_callback *wake;
    void *data;
};

enum policy_result {
    POLICY_ANSWERED,
    POLICY_PENDING,
    POLICY_FAILED,
};

/* Each kind of policy embeds a struct policy as its first member. Only `ask` is required. */
struct policy_operations {
    const char *name; /* what a decision's `by` says */
    /* Narrows a mask of advisors to those that it serves, or says why it serves none. */
    bool (*suit)(struct policy *policy, unsigned *advisors, struct error *error);
    /* The same, before that, for a policy that goes by the models of the set that it joins. */
    bool (*follow)(struct policy *policy, const struct policies *policies, unsigned *advisors,
                   struct error *error);
    /* Learns of the compile that it is about to serve. It may then find that it needs no sites. */
    void (*begin)(struct policy *policy, const struct recording *recording);
    /* Reports, before any answer, a header that it cannot serve. */
    bool (*prepare)(struct policy *policy, const struct schema *schema, struct error *error);
    /* Replaces the content of `advice`. The caller checks that it is legal. */
    enum policy_result (*ask)(struct policy *policy, const struct question *question,
                              struct buffer *advice, struct error *error);
    /* For a policy that needs the site: its likely answer while the site is unknown, or false.
     * Only speed depends on it. */
    bool (*guess)(struct policy *policy, const struct question *question, struct buffer *advice);
    /* Forgets a pending question, whose `wake` must no longer be called. */
    void (*cancel)(struct policy *policy);
    /* Appends whole lines that the user should see after the compile. */
    void (*report)(struct policy *policy, struct buffer *out);
    /* Releases what its kind added. policy_free then frees the spec and the struct itself. */
    void (*free)(struct policy *policy);
};

struct policy {
    const struct policy_operations *operations;
    char *spec;
    struct policies *fallback; /* borrowed: answers what it leaves open; or NULL */
    bool needs_site;           /* of inlining decisions */
    bool reads_block_count;    /* so a side run of LLVM 17 to 20 needs a twin too */
    bool reads_variables;      /* so even a trial needs the run that names them */
    bool keeps_state;          /* so it is asked once per real decision, and never by a side run */
    bool keeps_size_cap;       /* a compile that starts under it keeps LLVM's cap */
};

struct policy_options {
    struct loop *loop;
    bool sites;     /* --sites: `exec:` waits for each site */
    double timeout; /* seconds that `exec:` may take over one reply; 0 for the default */
    /* For a model that samples. Without it, the seed is the timeline's, or 0 if that has none. */
    bool has_seed;
    int64_t seed;
};

struct policy *policy_new(const char *spec, const struct policy_options *options,
                          struct error *error);
/* For the constructor of a kind: a zeroed struct of `size` bytes that starts with a struct policy.
 */
NEVER_NULL void *policy_allocate(size_t size, const struct policy_operations *operations);
/* Puts it in front of a set, whose needs it takes on. Guesses that it does not make, and
 * cancellations, go to that set. */
void policy_fall_back(struct policy *policy, struct policies *fallback);
void policy_free(struct policy *policy);

/* A policy for each advisor. It starts as `default` for all. */
struct policies *policies_new(const struct policy_options *options);
void policies_free(struct policies *policies);
/* What follows any "ADVISOR=". */
const char *policy_bare_spec(const char *spec);
/* Takes "[ADVISOR=]SPEC". Without an advisor it serves those of `advisors` that it suits (`always`
 * only the inliner, a model the advisor that it was trained for), and fails if it suits none. On
 * failure the set is as it was. */
bool policies_set(struct policies *policies, const char *spec, unsigned advisors,
                  struct error *error);
/* Whether that would succeed, and the policy could serve the timeline's headers. */
bool policies_try(const struct policies *policies, const char *spec, unsigned advisors,
                  const struct timeline *timeline, struct error *error);
/* Takes ownership of a policy made elsewhere. */
void policies_adopt(struct policies *policies, unsigned advisors, struct policy *policy);
/* The policy lasts until it is replaced. With `side`, the default stands in for one with state. */
struct policy *policies_get(const struct policies *policies, enum advisor_kind kind, bool side);
/* The same for the advisor that has sites. */
struct policy *policies_for_sites(const struct policies *policies, bool side);
/* The last model that the advisor was given, even if another kind has replaced it; or NULL. */
struct policy *policies_model(const struct policies *policies, enum advisor_kind kind);
void policies_begin(struct policies *policies, const struct recording *recording);
/* Prepares the right policy for the decision's header if that is new, and asks it. An error names
 * the policy; the caller adds the decision. */
enum policy_result policies_ask(struct policies *policies, const struct question *question,
                                struct buffer *advice, struct error *error);
/* The same for a policy that needs a site which is still unknown: its likely answer, or else the
 * default. It leaves no mark. */
void policies_guess(struct policies *policies, const struct question *question,
                    struct buffer *advice);
/* Reports at once any header of the timeline that its policy cannot serve. */
bool policies_prepare(struct policies *policies, const struct timeline *timeline,
                      struct error *error);
void policies_cancel(struct policies *policies);
bool policies_keep_state(const struct policies *policies);
/* Whether the inliner's policy keeps the size cap. */
bool policies_keep_size_cap(const struct policies *policies);
/* Such as "default", or "inline=never evict=first-legal", for those advisors. */
void policies_describe(const struct policies *policies, unsigned advisors, struct buffer *out);
void policies_report(struct policies *policies, struct buffer *out);

/* Makes a fresh set for each compile, since a policy may keep state. The caller frees it. */
struct policy_source {
    struct policies *(*make)(const void *data, struct loop *loop, unsigned advisors,
                             struct error *error);
    const void *data;
};

extern const struct policy_source policy_source_default;

#endif
