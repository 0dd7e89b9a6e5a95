/* Labels, source lines and marks in `disassemble` and in a what-if's diff. */
#include "support/script.h"

#define SPILLING "-O2 -c spilling.c"

static void drive(struct sandbox *box, int status, const char *command, const char *commands)
{
    shell(box, 0, "cp -f \"$TESTS\"/data/spilling.c .");
    char *arguments = string_format("debug %s", command);
    script(box, status, arguments, commands);
    write_text("listing", box->out);
    free(arguments);
}

/* The compiler's own comments are the reference, less those on callee-saved registers. */
static void spills_are_those_of_the_compiler(void **state)
{
    static const char *const compilers[] = {"clang-22",
                                            "clang-19",
                                            "clang-22 -g",
                                            "clang-22 -ffunction-sections",
                                            "clang-22 --target=aarch64-linux-gnu",
                                            "clang-19 --target=aarch64-linux-gnu"};
    struct sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        /* Only with the plugin is the allocator's default the plain compiler's. */
        char *command =
            string_format("--advisor %s -- %s " SPILLING,
                          strstr(compilers[i], "22") ? "evict" : "inline", compilers[i]);
        drive(box, 0, command, "continue;disassemble churn");
        free(command);
        assert_contains(box->out, "[loop, depth 1]");
        assert_contains(box->out, "spilling.c:12 in scramble: return value * 0x1234567");
        shell(box, 0,
              "%s -O2 -S spilling.c -o - | grep -vE '(st|ld)p\tx(29|2[02468]), x(30|19|2[1357]), "
              ".*16-byte' > own\n"
              "test \"$(grep -c '\\[spill' listing)\" -gt 0\n"
              "test \"$(grep -c '\\[spill' listing)\" = \"$(grep -c Spill own)\"\n"
              "test \"$(grep -c 'reload\\]' listing)\" = \"$(grep -c Reload own)\"\n"
              /* The array on the stack is no spill, and every jump has its label. */
              "grep -E '^    (mov|st|ld).*(sp|x29)' listing | grep -vc 'spill\\]\\|reload\\]'\n"
              "diff <(grep -oE ' \\.L[0-9]+' listing | tr -d ' ' | sort -u) "
              "<(grep -oE '^\\.L[0-9]+' listing | sort)",
              compilers[i]);
    }
}

static void a_jump_table_leads_to_labels(void **state)
{
    struct sandbox *box = *state;
    write_text("table.c", "int next(void), a(void), b(void), c(void), d(void);\n"
                          "static int fetch(void) { return next() & 7; }\n"
                          "int run(void) { for (int sum = 0;;) switch (fetch()) {\n"
                          "    case 0: sum += a(); break; case 1: sum ^= b(); break;\n"
                          "    case 2: sum *= c(); break; case 3: while (d()) sum--; break;\n"
                          "    case 4: return sum; } }\n");
    drive(box, 0, "-- clang-22 -O2 -c table.c", "disassemble run");
    assert_contains(box->out, "jmpq    *");
    shell(box, 0,
          "clang-22 -O2 -S table.c\n"
          "test \"$(grep -c '^\\.L' listing)\" = \"$(grep -c '^\\.LBB' table.s)\"\n"
          "diff <(grep -o 'depth [0-9]' listing) "
          "<(sed -n 's/.*Loop Header: Depth=/depth /p' table.s)");
}

static void jumps_that_are_relocations_have_labels(void **state)
{
    struct sandbox *box = *state;
    drive(box, 0, "-- clang-22 --target=riscv64-linux-gnu " SPILLING, "disassemble churn");
    assert_contains(box->out, ".L1:                                     ; [loop, depth 1]");
    shell(box, 0, "grep -oE '^    [bj].*\\.L[0-9]+' listing | awk '{ print $1, $NF }'");
    assert_string_equal(box->out, "blez .L2\nbnez .L1\nj .L3\n");
}

static void symbols_in_a_function_do_not_end_it(void **state)
{
    struct sandbox *box = *state;
    write_text("inner.c", "int more(void);\n"
                          "static int twice(int n) { return n * 2; }\n"
                          "int whole(int n) {\n"
                          "    __asm__ volatile(\"midway: pause\");\n"
                          "    while (more()) n = twice(n) + 0x777;\n"
                          "    return n;\n}\n"
                          "int a_name(int) __attribute__((alias(\"whole\")));\n"
                          "int z_name(int) __attribute__((alias(\"whole\")));\n");
    static const char *const commands[] = {"disassemble whole", "disassemble a_name",
                                           "disassemble z_name"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        drive(box, 0, "-- clang-22 -O2 -c inner.c", commands[i]);
        assert_contains(box->out, "0x777");
        assert_contains(box->out, "jmp     .L1");
        assert_contains(box->out, "retq");
    }
}

/* The nearest symbol below a slot of the GOT has nothing to do with it. */
static void a_call_through_a_table_names_no_bystander(void **state)
{
    struct sandbox *box = *state;
    write_text("slot.c", "int puts(const char *);\n"
                         "static int say(const char *text) { return puts(text) + 1; }\n"
                         "int main(int count, char **words) { return say(*words); }\n");
    drive(box, 0, "-- clang-22 -O2 -fno-plt -fuse-ld=lld slot.c", "disassemble main");
    shell(box, 0, "grep -E 'callq +\\*\\(%%rip\\)( <[^>]*\\+…>)? +(;|$)' listing");
}

static void only_the_selected_call_is_marked(void **state)
{
    struct sandbox *box = *state;
    static const char *const commands[] = {"-- clang-19 --target=aarch64-linux-gnu " SPILLING,
                                           "-- clang-22 -ffunction-sections " SPILLING,
                                           "-- clang-22 -g -gsplit-dwarf " SPILLING,
                                           "--no-plugin -- clang-22 " SPILLING};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        drive(box, 0, commands[i], "step;disassemble");
        assert_contains(box->out, "churn, with the rest as suggested:\n");
        shell(box, 0,
              "grep '<outside>' listing | grep -n '\\[inlined\\]' | cut -d: -f1\n"
              "grep -c '<outside>' listing");
        assert_string_equal(box->out, "3\n3\n");
    }
}

static void disassembly_follows_the_branch(void **state)
{
    struct sandbox *box = *state;
    drive(box, 0, "-- clang-22 " SPILLING, "disassemble churn;advise no;disassemble churn");
    shell(box, 0, "awk '/^churn/ { n++ } /<scramble>/ { print n }' listing");
    assert_string_equal(box->out, "2\n");
    drive(box, 2, "-- clang-22 " SPILLING, "disassemble scramble");
    assert_contains(box->err, "no function called scramble; it was inlined into churn");
    drive(box, 2, "-- clang-22 " SPILLING, "disassemble chrun");
    assert_contains(box->err, "no function called chrun; the nearest is churn");
    drive(box, 2, "-- clang-22 " SPILLING, "advise no;disassemble *r*");
    assert_contains(box->err, "2 functions are called *r*");
    drive(box, 2, "-- clang-22 -emit-llvm " SPILLING, "disassemble churn");
    assert_contains(box->err, "not ELF machine code");
}

/* The launcher gives the second compile other code, under the same decisions. */
static void notes_of_other_code_are_not_used(void **state)
{
    struct sandbox *box = *state;
    write_text("differs.c", "static int twice(int n) { return n * 2; }\n"
                            "int stamp(int n) { return twice(n); }\n");
    write_text("wrapper", "#!/bin/sh\n"
                          "case \"$*\" in *line-tables-only*-mframe-pointer=none* | "
                          "*-mframe-pointer=none*line-tables-only*)\n"
                          "    exec \"$@\" -mframe-pointer=all;; esac\n"
                          "exec \"$@\"\n");
    shell(box, 0, "chmod +x wrapper");
    drive(box, 0, "--launcher ./wrapper -- clang-22 -O2 -c differs.c", "disassemble stamp");
    assert_contains(box->out, "since a second compile for them gave other code");
    assert_lacks(box->out, "differs.c:");
    assert_lacks(box->out, "%rbp");
}

static void renamed_registers_can_be_hidden(void **state)
{
    struct sandbox *box = *state;
    drive(box, 0, "--advisor evict -- clang-22 -O2 -c pressure.c",
          "whatif f;renames hide;whatif f");
    assert_contains(box->out, "that differ only in registers");
    shell(box, 0,
          "awk '/^--- / { n++ } /^-[a-z]/ { gone[n]++ } /^Left out/ { hidden = $6 }\n"
          "     END { exit !(hidden > 0 && gone[1] == gone[2] + hidden) }' listing");
    /* A spill that has only moved to another slot is hidden too. */
    shell(box, 0,
          "sed -n '/^Left out/q; p' listing | tac >reversed\n"
          "sed '/^--- /q' reversed | tac >hidden\n"
          "grep -E '^~.*%%rsp.*\\[(spill|reload)' hidden\n"
          "sed -E 's/ *;.*//; s/-?0x[0-9a-f]+\\(%%rsp/(%%rsp/' hidden |\n"
          "    awk '/^\\+.*%%rsp/ && substr($0, 2) == gone { exit 1 }\n"
          "         { gone = /^-/ ? substr($0, 2) : \"\" }'");
    drive(box, 2, "-- clang-22 " SPILLING, "renames maybe");
    assert_contains(box->err, "expected hide or show");
}

static void llc_marks_spills_without_lines(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "clang-22 -O2 -S -emit-llvm \"$TESTS\"/data/spilling.c");
    drive(box, 0, "-- llc-22 -filetype=obj spilling.ll", "disassemble churn");
    assert_contains(box->out, "[spill]");
    assert_contains(box->out, "There are no source lines");
}

static void cc1_has_lines_or_else_marks(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "cp \"$TESTS\"/data/spilling.c .; clang-22 -O2 -c -emit-llvm spilling.c");
    drive(box, 0, "-- clang-22 -cc1 -O2 -emit-obj spilling.c", "disassemble churn");
    assert_contains(box->out, "spilling.c:");
    drive(box, 0, "-- clang-22 -cc1 -O2 -emit-obj -x ir spilling.bc", "disassemble churn");
    assert_contains(box->out, "[spill]");
    drive(box, 0, "-- clang-22 -cc1 -O2 -debug-info-kind=limited -emit-obj spilling.c",
          "disassemble churn");
    assert_contains(box->out, "spilling.c:");
    assert_contains(box->out, "[spill]");
}

static void static_functions_of_other_sections_have_their_names(void **state)
{
    struct sandbox *box = *state;
    write_text("cold.c", "int g(int);\n"
                         "#define COLD static __attribute__((noinline, cold)) int\n"
                         "COLD first(int x) { return g(x) + 1; }\n"
                         "COLD second(int x) { return g(x) + 2; }\n"
                         "static int next(int x) { return x + 1; }\n"
                         "int f(int x) { return x == 3 ? first(x) + second(x) : next(x); }\n");
    static const char *const commands[] = {"-- clang-22 -O2 -c cold.c",
                                           "-- clang-22 --target=aarch64-linux-gnu -O2 -c cold.c"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        drive(box, 0, commands[i], "disassemble f");
        assert_contains(box->out, "<first>");
        assert_contains(box->out, "<second>");
    }
}

static void a_table_of_address_ranges_hides_no_lines(void **state)
{
    struct sandbox *box = *state;
    drive(box, 0, "-- clang-22 -O2 -g -gdwarf-aranges -c mandatory.c", "disassemble top");
    assert_contains(box->out, "mandatory.c:7");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(spills_are_those_of_the_compiler),
        sandbox_test(a_jump_table_leads_to_labels),
        sandbox_test(jumps_that_are_relocations_have_labels),
        sandbox_test(symbols_in_a_function_do_not_end_it),
        sandbox_test(a_call_through_a_table_names_no_bystander),
        sandbox_test(only_the_selected_call_is_marked),
        sandbox_test(disassembly_follows_the_branch),
        sandbox_test(notes_of_other_code_are_not_used),
        sandbox_test(renamed_registers_can_be_hidden),
        sandbox_test(llc_marks_spills_without_lines),
        sandbox_test(cc1_has_lines_or_else_marks),
        sandbox_test(static_functions_of_other_sections_have_their_names),
        sandbox_test(a_table_of_address_ranges_hides_no_lines),
    };
    return RUN_TESTS(tests);
}
