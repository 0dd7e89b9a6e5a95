/* Calls that LLVM settles by their attributes, or by what the callee does. */
#include <stdarg.h>
void put(int);
__attribute__((noinline)) static int kept(int x) { put(x); return x + 1; }
static inline __attribute__((always_inline)) int forced(int x) { put(x); return x * 2; }
static int first(int n, ...) { va_list a; va_start(a, n); n = va_arg(a, int); va_end(a); return n; }
__attribute__((target("avx2"))) static int wide(int x) { put(x); return x * 5; }
static int helper(int x) { return wide(x) + 1; }
static void count(int n) { if (n) { put(n); count(n - 1); } }
int top(int x, int (*hook)(int)) {
    count(x);
    x += hook(x);
    return kept(x) + forced(x) + first(1, x) + helper(x);
}
