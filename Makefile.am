# The lists of files come from build-aux/list-sources.
include $(srcdir)/build-aux/sources.am

# DEFS is set so that configure's findings do not bury each command line.
DEFS = -D_GNU_SOURCE -DPACKAGE_VERSION='"$(VERSION)"'
AM_CPPFLAGS = -I$(srcdir)/include -I$(srcdir)/tests $(LIBRARIES_CFLAGS) $(CMOCKA_CFLAGS) \
	-DPKGLIBDIR='"$(pkglibdir)"' -DPKGDATADIR='"$(pkgdatadir)"' \
	-DTEST_SOURCE_FOLDER='"$(abs_srcdir)"' -DTEST_BUILD_FOLDER='"$(abs_builddir)"'
AM_CFLAGS = -std=c17 $(WARNINGS)
ARFLAGS = cr

noinst_LIBRARIES = libmlgodb.a libcli.a
libmlgodb_a_SOURCES = $(library_files)
libcli_a_SOURCES = $(cli_files)
noinst_HEADERS = $(header_files)

bin_PROGRAMS = mlgodb mlgodb-devmode
mlgodb_SOURCES = $(program_files)
mlgodb_LDADD = libcli.a libmlgodb.a $(LIBRARIES_LIBS)
mlgodb_devmode_SOURCES = $(devmode_files)
mlgodb_devmode_LDADD = $(mlgodb_LDADD)

# The checkpoint library goes into compilers, so it is never built with a sanitizer.
preloaddir = $(pkglibdir)
preload_DATA = mlgodb-preload.so
mlgodb-preload.so: $(preload_files) $(header_files)
	$(AM_V_CC)$(COMPILE) $(LDFLAGS) -fno-sanitize=all -fPIC -shared -o $@ \
		$$(for file in $(preload_files); do echo "$(srcdir)/$$file"; done)

# The plugin is installed as source, since it must be built against each compiler's own headers.
pkgdata_DATA = mlgodb-plugin.cpp
mlgodb-plugin.cpp: $(plugin_files) $(header_files) build-aux/join-plugin
	$(AM_V_GEN)$(srcdir)/build-aux/join-plugin >$@.part && mv $@.part $@

dist_man_MANS = $(manual_files)
examplesdir = $(docdir)/examples
dist_examples_SCRIPTS = $(example_files)
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = src/completion/mlgodb

check_LIBRARIES = tests/libsupport.a
tests_libsupport_a_SOURCES = $(support_files)
check_PROGRAMS = $(test_programs)
LDADD = tests/libsupport.a libmlgodb.a $(LIBRARIES_LIBS) $(CMOCKA_LIBS)
TESTS = $(test_programs)

# Prints mlgodb-features(7) from the glossary; a test compares it with the page in man/.
check_PROGRAMS += build-aux/features-page

EXTRA_DIST = bootstrap HACKING.md .clang-format .clang-tidy .flake8 $(preload_files) \
	$(plugin_files) $(other_files)
CLEANFILES = mlgodb-preload.so mlgodb-plugin.cpp
SOURCE_FLAGS = -std=c17 $(DEFS) $(AM_CPPFLAGS) $(CPPFLAGS)

.PHONY: bench fuzz lint tidy
bench: all
	python3 $(srcdir)/tests/bench/bench.py ./mlgodb $(BENCH)

FUZZ_SECONDS = 600
fuzz:
	$(srcdir)/build-aux/fuzz $(FUZZ_SECONDS) $(FUZZ) -- $(SOURCE_FLAGS) $(LIBRARIES_LIBS) $(LIBS)

lint:
	$(srcdir)/build-aux/lint quick
	$(MAKE) $(AM_MAKEFLAGS) tidy

tidy:
	$(srcdir)/build-aux/lint tidy $(SOURCE_FLAGS)

# Where the tests share the plugins that they build.
clean-local:
	rm -rf tests/plugin-cache

installcheck-local:
	$(srcdir)/build-aux/test-install '$(bindir)' '$(datadir)' '$(mandir)'
