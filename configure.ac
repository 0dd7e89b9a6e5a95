AC_PREREQ([2.70])
AC_INIT([mlgodb], [0.1.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects nostdinc tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB

AC_CHECK_HEADER([sys/signalfd.h], [], [AC_MSG_ERROR([mlgodb needs Linux])])
PKG_CHECK_MODULES([LIBRARIES], [ncursesw jansson >= 2.14 yaml-0.1 libelf zlib libmd])
AC_CHECK_HEADER([libiberty/demangle.h], [],
    [AC_MSG_ERROR([libiberty's headers are missing (Debian: libiberty-dev)])],
    [#define HAVE_DECL_BASENAME 1])
AC_SEARCH_LIBS([cplus_demangle], [iberty], [], [AC_MSG_ERROR([libiberty is missing])])
AC_SEARCH_LIBS([fmin], [m])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
    [AC_MSG_WARN([cmocka is missing, so 'make check' will fail])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
WARNINGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
