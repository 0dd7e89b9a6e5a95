/* A loop that spills on every target, and a helper that is inlined at two places. */
typedef unsigned long word;
word outside(word);

#define EACH(does) does(0) does(1) does(2) does(3) does(4) does(5) does(6) does(7) \
    does(8) does(9) does(10) does(11) does(12) does(13) does(14) does(15)
#define LOAD(n) word kept##n = from[n];
#define MIX(n) kept##n = kept##n * sum + n, sum ^= kept##n;

static word scramble(word value)
{
    return value * 0x1234567 + outside(value); /* a brace } in a comment */
}

word churn(const word *from, int count)
{
    word buffer[2] = {0}, sum = scramble(from[16]);
    EACH(LOAD)
    for (int i = 0; i < count; i++) {
        sum = outside(sum + (word)buffer);
        EACH(MIX)
    }
    return scramble(sum + buffer[1]);
}
