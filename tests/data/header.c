struct reader {
    const unsigned char *at, *end;
};
int complain(const char *why);
static int get8(struct reader *in)
{
    return in->at < in->end ? *in->at++ : complain("too short");
}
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
static int twice(int value)
{
    return value * 2;
}
int read_header(struct reader *in)
{
    return twice(get32(in)) + get32(in) + get8(in) + get16(in);
}
