AC_PREREQ([2.69])
AC_INIT([sqlite-ragged],
        m4_esyscmd_s([sed -n 's/^#define RAGGED_VERSION "\(.*\)"/\1/p' ext/ragged.h]))
AC_CONFIG_SRCDIR([ext/ragged.h])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

# Autoconf removes core dumps with `rm -f core ...`, which fails on our folder of that name.
rm() {
  if test "$[]2" = core; then shift 2; set -- -f "$[]@"; fi
  command rm "$[]@"
}

: "${CFLAGS=-g -O3}"
AC_PROG_CC
AC_CANONICAL_HOST
# The x87 unit rounds twice, and so gives other results than every other target.
AS_CASE([$host_cpu], [i?86], [CFLAGS="$CFLAGS -msse2 -mfpmath=sse"])
AC_CHECK_HEADER([sqlite3ext.h], [],
                [AC_MSG_ERROR([SQLite's headers are missing (on Debian: libsqlite3-dev)])])
AC_PATH_PROGS([TCLSH], [tclsh tclsh8.6], [tclsh])
AC_SEARCH_LIBS([log1p], [m])

AC_ARG_ENABLE([threads], [AS_HELP_STRING([--disable-threads], [ignore PRAGMA threads])])
AS_IF([test "$enable_threads" = no],
      [AC_DEFINE([RT_NO_THREADS])],
      [AC_SEARCH_LIBS([pthread_create], [pthread], [], [AC_DEFINE([RT_NO_THREADS])])])

AC_ARG_ENABLE([simd], [AS_HELP_STRING([--disable-simd], [build only the portable loops])])
AS_IF([test "$enable_simd" = no], [AC_DEFINE([RT_NO_SIMD])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNINGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla"
WARNINGS="$WARNINGS -Wno-missing-field-initializers"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

# Mach-O refuses undefined symbols by default, and calls a loadable library a bundle.
AS_CASE([$host_os], [darwin*], [SHARED=-bundle], [SHARED=-shared])
AC_SUBST([SHARED])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
