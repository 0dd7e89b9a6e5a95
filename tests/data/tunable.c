/* Inlining one call of `mix` makes the object bigger at -Oz. Inlining all of them deletes the
 * function, and makes it smaller. `first` and `second` are inlined by default. */
int other(int);

static int mix(int kind, const int *values)
{
    if (kind == 0)
        return other(values[0] * 3 + values[1]) + other(values[2]);
    if (kind == 1)
        return other(values[3] ^ values[4]) - other(values[5]);
    return other(values[6] << 3) * other(values[7] + 9);
}

static int first(int x)
{
    return other(x) + 1;
}

static int second(int x)
{
    return other(x) * 5;
}

static int third(int x)
{
    return other(x - 2);
}

int add(const int *values)
{
    return mix(0, values) + first(values[8]);
}

int subtract(const int *values)
{
    return mix(1, values) - third(values[8]);
}

int multiply(const int *values)
{
    return mix(2, values) * second(values[8]);
}
