/* More live values than any usual target has registers, with calls to inline. It needs no header,
 * so it compiles for every target. */
#define TEN(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7) f(n##8) f(n##9)
#define EACH(f) TEN(f, v) TEN(f, w) TEN(f, x) TEN(f, y)
#define LOAD(name) int name = *p;
#define STORE(name) *p = twice(name) + n;

int sink(double);

static int twice(int x)
{
    return x * 2;
}

void wide(volatile int *p, double d, int n)
{
    EACH(LOAD)
    while (n--) {
        EACH(STORE)
        if (*p)
            d += sink(d);
    }
    *p = d;
}
