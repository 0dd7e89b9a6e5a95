/* pick() folds where top() calls it, and then brings its call of leaf() along. */
void put(int);
void leaf(int x) { put(x); put(x + 1); put(x * 3); }
static int pick(int how, int x)
{
    if (how == 2)
        put(x * x);
    leaf(x);
    return how * 4 + x;
}
int top(int x) { return pick(1, x); }
int other(int x) { return pick(x, x); }
