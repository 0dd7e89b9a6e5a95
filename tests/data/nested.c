/* Calls that are inlined in three ways: before their caller is, after it, and without asking. */
int outside(int);

static inline __attribute__((always_inline)) int forced(int n)
{
    return outside(n) ^ 21;
}

static int leaf(int n)
{
    return outside(n) * 3; /* a brace } in a comment, which makes this line long enough to scroll */
}

static int late(int n)
{
    return outside(n) - 77;
}

static int middle(int n)
{
    return late(n) + leaf(n) + forced(n);
}

int
top(int n)
{
    return middle(n) + 1;
}
