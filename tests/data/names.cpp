// Functions whose names are hard to show; see tests/system/test_names.c.
void put(long);

template <bool> struct only_if {
    using type = int;
};

namespace library::detail {
template <class T> void write(T x) { put(x); put(x + 1); }
// libiberty cannot read the symbol of a parameter whose type depends on another.
template <class T, typename only_if<sizeof(T) != 0>::type = 0> void modern(T x) { put(x); put(2); }
void write_the_number_padded(long x) { put(x); put(3); }
void write_the_string_padded(long x) { put(x); put(4); }
}

void f(long x)
{
    using namespace library::detail;
    write<int>(x);
    write<long>(x);
    write<int>(x + 1);
    modern(x);
    write_the_number_padded(x);
    write_the_string_padded(x);
}

extern "C" {
void luaH_Hgetshortstr(long x) { put(x); put(5); }
void luaH_x(long x) { put(x); put(6); }
void luaH_get(long x) { luaH_Hgetshortstr(x); }
void luaH_finishnodeget(long x) { luaH_x(x); luaH_Hgetshortstr(x); }
}
