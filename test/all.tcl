# Runs every suite in this folder against the extension named by RAGGED_EXTENSION.
package require tcltest 2.5
encoding system utf-8

tcltest::configure -testdir [file dirname [file normalize [info script]]] -singleproc 1 {*}$argv
source [file join [tcltest::testsDirectory] harness.tcl]

foreach suite [lsort [tcltest::getMatchingFiles]] {
    # A namespace each keeps one suite's helpers from another's.
    namespace eval suite::[file rootname [file tail $suite]] [list source $suite]
}

set passed $tcltest::numTests(Passed)
set failed $tcltest::numTests(Failed)
puts "$passed passed, $failed failed"
exit [expr {$failed > 0 || $passed == 0}]
