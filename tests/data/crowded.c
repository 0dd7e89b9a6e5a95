/* Two small loops that are short of registers on i386, where other evictions beat LLVM's. */
unsigned mix(unsigned *p, unsigned n)
{
    unsigned a = p[0], b = p[1], c = p[2], d = p[3];
    while (n--) {
        a = a * c + n;
        b = b * d + n;
        c = c * a + p[n];
        d = d * b + n;
    }
    return a ^ b ^ c ^ d;
}

unsigned stir(unsigned *p, unsigned n)
{
    unsigned a = p[0], b = p[1], c = p[2], d = p[3];
    while (n--) {
        a += b << (c & 7);
        b ^= d + n;
        c += a / (d | 1);
        d += b;
    }
    return a ^ b ^ c ^ d;
}
