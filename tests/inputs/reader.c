/* Ten inlining decisions at -Oz, in several callers, where either answer is plausible. */
struct reader {
    const unsigned char *at, *end;
};
int fail(const char *why);
static int get8(struct reader *in) { return in->at < in->end ? *in->at++ : fail("short"); }
static int get16(struct reader *in)
{
    int low = get8(in);
    return low | get8(in) << 8;
}
static int get32(struct reader *in)
{
    int low = get16(in);
    return low | get16(in) << 16;
}
static int twice(int value) { return value * 2; }
int area(struct reader *in)
{
    int width = get32(in);
    return twice(width) * get16(in);
}
int sum(struct reader *in, int count)
{
    int total = get8(in);
    while (count-- > 0)
        total += twice(get32(in));
    return total;
}
