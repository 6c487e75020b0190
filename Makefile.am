AM_CPPFLAGS = -I$(srcdir)
# The float flags change no result: the first forbids fused multiply-adds, and the others let the
# compiler vectorise sqrt, floor and comparisons.
AM_CFLAGS = -std=c11 -fPIC -fvisibility=hidden $(WARNINGS) \
	-ffp-contract=off -fno-math-errno -fno-trapping-math

extensiondir = $(libdir)
extension_PROGRAMS = ragged.so
ragged_so_LDFLAGS = $(SHARED)
include am/sources.am

# TESTFLAGS goes to tcltest, as in: make check TESTFLAGS='-file gather.test'
check-local: ragged.so$(EXEEXT)
	RAGGED_EXTENSION='$(abs_builddir)/ragged.so$(EXEEXT)' $(TCLSH) $(srcdir)/test/all.tcl $(TESTFLAGS)

reference: ragged.so$(EXEEXT)
	RAGGED_WRITE_REFERENCE=1 $(MAKE) check TESTFLAGS='-file reference.test'

amalgamation: ragged.c ragged.h
ragged.c: $(ragged_so_SOURCES) $(srcdir)/tools/amalgamate
	$(AM_V_GEN)(cd $(srcdir) && tools/amalgamate $(ragged_so_SOURCES)) >$@.new && mv $@.new $@
ragged.h: $(srcdir)/ext/ragged.h
	$(AM_V_GEN)cp $(srcdir)/ext/ragged.h $@

PHONY = reference amalgamation
CLEANFILES = ragged.c ragged.h
EXTRA_DIST = README.md CHANGELOG.md LICENSE quickstart docs sql test tools \
	.ci .clang-format .clang-tidy ruff.toml

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +

include am/lint.am
include am/checks.am
include am/platforms.am
include am/peers.am
include am/bench.am
include am/bindings.am

.PHONY: $(PHONY)
