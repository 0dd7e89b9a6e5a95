// The inliner deletes half() without telling its advisor, before it comes to second().
inline int half(int x) { return x / 2; }
int first(int x) { return half(x); }
int second(int x) { return first(x) + first(x + 1); }
