#include "support/test.h"

#include <unistd.h>

#include "mlgodb/corpus/corpus.h"

/* Any program does as the compiler, since reading a corpus runs nothing. */
static const struct corpus_options plain_options = {.compiler = "true"};

struct prepared {
    bool over;
    struct buffer text;
};

static void on_prepared(void *data, const struct error *failure)
{
    struct prepared *prepared = data;
    prepared->over = true;
    if (failure)
        buffer_append_text(&prepared->text, failure->message);
}

/* Compares the module's command, with "@" for the current folder, or else the error. */
static void assert_command(const char *path, const struct corpus_options *options, const char *name,
                           const char *expected)
{
    struct error error;
    struct corpus *corpus = corpus_open(path, options, &error);
    size_t module = 0;
    if (!corpus || !corpus_find(corpus, name, &module, &error))
        fail_msg("%s", error.message);
    struct loop *loop = loop_new();
    struct recording recording = {0};
    struct prepared prepared = {0};
    struct preparation *preparation =
        corpus_prepare(corpus, module, &recording, loop, on_prepared, &prepared);
    while (!prepared.over)
        loop_once(loop, -1);
    if (!prepared.text.length)
        strings_quote(&recording.command, &prepared.text);

    struct buffer wanted = {0};
    char *here = getcwd(NULL, 0);
    for (; *expected; expected++)
        buffer_append(&wanted, *expected == '@' ? here : expected,
                      *expected == '@' ? strlen(here) : 1);
    assert_string_equal(prepared.text.data, wanted.data);
    free(here);
    buffer_release(&wanted);
    buffer_release(&prepared.text);
    recording_release(&recording);
    preparation_free(preparation);
    loop_free(loop);
    corpus_free(corpus);
}

static void assert_names(const char *path, const char *expected)
{
    struct error error;
    struct corpus *corpus = corpus_open(path, &plain_options, &error);
    if (!corpus)
        fail_msg("%s", error.message);
    struct buffer names = {0};
    for (size_t i = 0; i < corpus_count(corpus); i++)
        buffer_printf(&names, "%s%s", i ? " " : "", corpus_name(corpus, i));
    assert_string_equal(buffer_text(&names), expected);
    buffer_release(&names);
    corpus_free(corpus);
}

static void assert_refused(const char *content, const char *message)
{
    struct error error;
    write_text("listing.json", content);
    assert_null(corpus_open("listing.json", &plain_options, &error));
    assert_contains(error.message, message);
}

static void assert_edited(const char *flags, const char *deleted, const char *replaced,
                          const char *expected)
{
    struct flag_edits edits = {0};
    struct strings words = {0};
    struct buffer result = {0};
    struct error error;
    assert_true(strings_split(&words, flags, NULL) &&
                strings_split(&edits.deleted, deleted, NULL) &&
                strings_split(&edits.replaced, replaced, NULL));
    if (flag_edits_apply(&edits, &words, "/src/a.c", &error))
        strings_quote(&words, &result);
    else
        buffer_append_text(&result, error.message);
    assert_string_equal(buffer_text(&result), expected);
    buffer_release(&result);
    strings_release(&words);
    flag_edits_release(&edits);
}

static void flags_are_edited_with_their_values(void **state)
{
    (void)state;
    assert_edited("-cc1 -target-cpu x86-64 -Oz", "-target-cpu", "", "-cc1 -Oz");
    assert_edited("-fa=1 word -fab 2 -c", "-fa", "", "word -c");
    assert_edited("-Oz -emit-obj", "-O", "", "-emit-obj");
    assert_edited("-c -g ../a.c", "-g", "", "-c ../a.c");
    assert_edited("-mllvm -slow=1 -mllvm -other", "-slow", "", "-mllvm -other");
    assert_edited("-mllvm -slow -c", "-mllvm", "", "-c");
    assert_edited("-target-cpu x86-64 -c", "", "-target-cpu=znver3", "-target-cpu znver3 -c");
    assert_edited("-fprofile-use=old -c", "", "-fprofile-use=a=b", "-fprofile-use=a=b -c");
    assert_edited("-O2 a.c", "", "-O=z", "-Oz a.c");
    assert_edited("-O2", "", "-march=native", "the command has no flag -march to replace");
}

static void a_described_module_loses_the_flags_of_its_own_build(void **state)
{
    shell(*state, 0,
          "mkdir -p c/lib; printf -- '-cc1\\0-Oz\\0-fembed-bitcode=all\\0-split-dwarf-file\\0x.dwo"
          "\\0-split-dwarf-output\\0x.dwo\\0-fthinlto-index=old\\0"
          "--warning-suppression-mappings=gone.txt\\0-D\\0\\0-emit-obj\\0'"
          " > c/lib/a.o.cmd; echo -Oz > c/b.cmd");
    write_text("c/corpus_description.json",
               "\xef\xbb\xbf{\"modules\": [\"lib/a.o\", \"b\"],\r\n\r\n\"has_thinlto\": true}");
    assert_command("c", &plain_options, "lib/a.o",
                   "true -cc1 -Oz -D '' -emit-obj -x ir @/c/lib/a.o.bc "
                   "-fthinlto-index=@/c/lib/a.o.thinlto.bc -mllvm -thinlto-assume-merged -o a.o");
    assert_command("c/corpus_description.json", &plain_options, "b",
                   "@/c/b.cmd does not start with -cc1 and a NUL");
}

static void an_override_replaces_the_command_files(void **state)
{
    (void)state;
    write_text("d.json", "{\"modules\": [\"m\"], \"has_thinlto\": false,"
                         " \"global_command_override\": [\"-O2\"]}");
    assert_command("d.json", &plain_options, "m",
                   "true -O2 -c -Qunused-arguments -x ir @/m.bc -o m.o");
    assert_refused("{\"modules\": [\"m\"], \"has_thinlto\": false,"
                   " \"global_command_override\": [\"<UNSPECIFIED>\"]}",
                   "give the flags with --flags");
    struct corpus_options options = plain_options;
    strings_add(&options.override, "-cc1");
    strings_add(&options.edits.added, "-Os");
    assert_command("listing.json", &options, "m", "true -cc1 -Os -x ir @/m.bc -o m.o");
    strings_release(&options.override);
    flag_edits_release(&options.edits);
}

static void a_database_names_modules_from_the_common_folder(void **state)
{
    shell(*state, 0, "mkdir build");
    write_text("build/compile_commands.json",
               "[{\"directory\": \".\", \"file\": \"../src/a.c\","
               "  \"command\": \"ccache cc \\\"-DX=a b\\\" -c ../src/a.c\"},"
               " {\"directory\": \"../src\", \"file\": \"a.c\", \"arguments\": [\"cc\", \"a.c\"]},"
               " {\"file\": \"all.h.c\", \"command\": \"cc -x c-header -o all.pch -c all.h.c\"},"
               " {\"file\": \"m.cppm\", \"command\": \"c++ --precompile m.cppm\"},"
               " {\"file\": \"made.c\", \"command\": \"cc -c made.c\"}]");
    assert_names("build", "src/a.c src/a.c#2 build/made.c");
    assert_command("build", &(struct corpus_options){0}, "src/a.c", "cc '-DX=a b' -c ../src/a.c");
    assert_command("build", &plain_options, "src/a.c#2", "true a.c");
}

static void a_folder_holds_sources_ir_and_other_corpora(void **state)
{
    shell(*state, 0,
          "mkdir -p f/{one-v0,two-v1,.git}; cd f; ln -s .. one-v0/loop;"
          "touch one-v0/{b.ll,a.c,a.cpp,a.h,z.bc,z.thinlto.bc} .git/x.c $'bad\\033\\377.c';"
          "echo '{\"modules\": [\"m\"], \"has_thinlto\": false}' > two-v1/corpus_description.json;"
          "touch two-v1/m.bc");
    assert_names("f", "bad\\x1b\\xff.c one-v0/a.c one-v0/a.cpp one-v0/b.ll one-v0/z.bc two-v1/m");
    assert_command("f", &plain_options, "benchmark://one-v0/b",
                   "true -Oz -c -Qunused-arguments -x ir @/f/one-v0/b.ll -o b.o");
    struct error error;
    size_t module = 0;
    struct corpus *corpus = corpus_open("f", &plain_options, &error);
    assert_false(corpus_find(corpus, "benchmark://one-v0/a", &module, &error));
    assert_contains(error.message, "could be 'one-v0/a.c' or 'one-v0/a.cpp'");
    assert_false(corpus_find(corpus, "z.bc", &module, &error));
    assert_contains(error.message, "did you mean 'one-v0/z.bc'");
    corpus_free(corpus);
}

static void bad_listings_are_refused_with_the_cause(void **state)
{
    (void)state;
    assert_refused("", "not valid JSON");
    assert_refused("{\n\"modules\": [\"a\",]}", "listing.json:2:");
    assert_refused("\xff\xfe{", "UTF-16");
    assert_refused("{\"modules\": [1], \"has_thinlto\": false}", "\"modules\" must be a list");
    assert_refused("{\"modules\": [\"\"], \"has_thinlto\": false}", "empty name");
    assert_refused("{\"modules\": [], \"has_thinlto\": false}", "has no modules");
    assert_refused("{\"modules\": [\"a\"], \"has_thinlto\": \"no\"}", "true or false");
    assert_refused("[]", "has no modules");
    assert_refused("[{\"file\": \"a.c\", \"command\": \"cc\"}, 3]", "entry 2: \"file\" is missing");
    assert_refused("[{\"file\": \"a.c\"}]", "entry 1: it needs \"arguments\"");
    assert_refused("[{\"file\": \"a.c\", \"command\": \"cc 'a\"}]", "entry 1: \"command\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_are_edited_with_their_values),
        sandbox_test(a_described_module_loses_the_flags_of_its_own_build),
        sandbox_test(an_override_replaces_the_command_files),
        sandbox_test(a_database_names_modules_from_the_common_folder),
        sandbox_test(a_folder_holds_sources_ir_and_other_corpora),
        sandbox_test(bad_listings_are_refused_with_the_cause),
    };
    return RUN_TESTS(tests);
}
