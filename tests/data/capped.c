/* At -O2, LLVM's own choices more than double this module, so the size cap stops the inliner. The
 * calls that it then leaves keep a table that a plain build drops. */
static int scramble(int x)
{
    x = x * 3 + 1;
    x ^= x >> 3;
    x = x * 5 + 7;
    x ^= x << 2;
    x = x * 9 + 11;
    return x ^ (x >> 5);
}

#define FOUR(x) scramble(scramble(scramble(scramble(x))))

int grown(int x)
{
    return FOUR(FOUR(FOUR(FOUR(x))));
}

static const int table[1000] = {1, 2, 3};

static int look_up(int at)
{
    return table[at];
}

int folded(int x)
{
    return grown(x) + look_up(1) + look_up(2);
}
