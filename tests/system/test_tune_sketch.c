/* What tune relies on in a sketch: a function weighs the same there, and in any compile that gives
 * it the same fingerprint, as in a whole build with a section for each function. */
#include "support/test.h"

#include "mlgodb/base/file.h"
#include "mlgodb/compiler/tool/weights.h"
#include "mlgodb/plugin/protocol.h"
#include "support/plugins.h"

#define LESS_INLINING "-mllvm -inline-threshold=5"
#define MORE_INLINING "-mllvm -inline-threshold=100"
#define AARCH64 "--target=aarch64-linux-gnu "

/* One compile with the plugin. Zero-initialise it. */
struct compile {
    struct weights weights;
    struct names symbols;
    uint64_t *fingerprints; /* one for each */
    size_t dropped;
    bool entangled;
};

static void take_line(struct compile *compile, char *line)
{
    if (*line == PLUGIN_SKETCH_ENTANGLED) {
        compile->entangled = true;
        return;
    }
    char *name = NULL;
    uint64_t fingerprint = strtoull(line + 1, &name, 10);
    name++;
    *NAMES_ENTRY(&compile->symbols, compile->fingerprints, name, strlen(name)) = fingerprint;
    compile->dropped += *line == PLUGIN_SKETCH_DROPPED;
}

/* It is a sketch if it is given one whose functions are known. */
static struct compile run(struct sandbox *box, const char *words, const char *more,
                          const struct compile *known)
{
    struct compile compile = {0};
    assert_true(file_replace("request" PLUGIN_SKETCH_KNOWN,
                             known ? (void *)known->fingerprints : "",
                             known ? known->symbols.count * sizeof(uint64_t) : 0, NULL));
    shell(box, 0,
          "export " PLUGIN_RECORDS_VARIABLE "=records " PLUGIN_REQUEST_VARIABLE
          "=request " PLUGIN_PARTS_VARIABLE "=" PLUGIN_PART_INLINER ";"
          "clang-22 -fpass-plugin=\"$PLUGIN\" -w -c %s %s -o out.o",
          words, more);
    weights_add_object(&compile.weights, "out.o");
    struct buffer reply = {0};
    assert_true(file_read("request" PLUGIN_SKETCH_REPLY, SIZE_MAX, &reply, NULL));
    char *rest = reply.data;
    for (char *line; (line = strtok_r(rest, "\n", &rest));)
        take_line(&compile, line);
    buffer_release(&reply);
    return compile;
}

static void release(struct compile *compile)
{
    weights_release(&compile->weights);
    names_release(&compile->symbols);
    free(compile->fingerprints);
}

static void compare(struct sandbox *box, const char *words)
{
    struct compile earlier = run(box, words, "-ffunction-sections " LESS_INLINING, NULL);
    struct compile whole = run(box, words, "-ffunction-sections " MORE_INLINING, NULL);
    struct compile sketch = run(box, words, MORE_INLINING, &earlier);
    assert_false(earlier.entangled || whole.entangled || sketch.entangled);
    assert_true(sketch.dropped > 0 && sketch.weights.symbols.count > 0);
    assert_int_equal(sketch.dropped + sketch.weights.symbols.count, whole.weights.symbols.count);
    for (size_t i = 0; i < whole.weights.symbols.count; i++) {
        const char *name = whole.weights.symbols.items[i].text;
        int64_t compiled = weights_find(&sketch.weights, name);
        int64_t weight = compiled ? compiled : weights_find(&earlier.weights, name);
        if (weight != whole.weights.bytes[i])
            fail_msg("%s: %s weighs %d, and %d in the whole", words, name, (int)weight,
                     (int)whole.weights.bytes[i]);
    }
    release(&earlier);
    release(&whole);
    release(&sketch);
}

/* Inlining `tail` changes `near`, whose last jump is short unless it leaves the section. */
static void write_c(void)
{
    write_text("a.c", "int use(int);\n"
                      "__attribute__((noinline)) int first(int x) { return use(x) + 1; }\n"
                      "int tail(int x) { return use(x) * use(x + 1); }\n"
                      "int near(int x) { return first(tail(x)); }\n"
                      "int last(int x) { return near(tail(x) + tail(3)); }\n"
                      "int kept(int x) { return use(use(x) + x); }\n");
}

static void functions_of_c_weigh_as_in_the_whole(void **state)
{
    struct sandbox *box = *state;
    plugins_export("clang-22");
    write_c();
    write_text("ds.c", "#define STB_DS_IMPLEMENTATION\n#include <stb/stb_ds.h>\n");
    compare(box, "-Oz a.c");
    compare(box, "-Oz -g -fPIC ds.c");
    compare(box, "-O2 ds.c");
    compare(box, AARCH64 "-O2 a.c");
}

static void comdats_weigh_as_in_the_whole(void **state)
{
    struct sandbox *box = *state;
    plugins_export("clang-22");
    write_text("a.cpp",
               "#include <string>\n#include <vector>\n"
               "struct Shelf { std::vector<std::string> all; Shelf(); virtual ~Shelf(); };\n"
               "Shelf::Shelf() : all(3) {}\n"
               "Shelf::~Shelf() {}\n"
               "void add(Shelf &to, const char *name) { to.all.push_back(name); }\n"
               "int twice(int x) { return x * 2; }\n");
    compare(box, "-Oz a.cpp");
    compare(box, "-O2 a.cpp");
}

static void a_compile_that_looks_across_functions_says_so(void **state)
{
    static const char *const flags[] = {
        AARCH64 "-Oz",
        AARCH64 "-O2 -moutline",
        "--target=riscv64-linux-gnu -O2",
        "-Oz -mllvm -enable-machine-outliner",
        "-Oz -mllvm -enable-ipra",
        "-Oz -Xclang -fmerge-functions",
    };
    struct sandbox *box = *state;
    plugins_export("clang-22");
    write_c();
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        struct compile whole = run(box, flags[i], "a.c", NULL);
        assert_true(whole.entangled);
        release(&whole);
        shell(box, 0, "clang-22 %s -c a.c; cmp a.o out.o", flags[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(functions_of_c_weigh_as_in_the_whole),
        sandbox_test(comdats_weigh_as_in_the_whole),
        sandbox_test(a_compile_that_looks_across_functions_says_so),
    };
    return RUN_TESTS(tests);
}
