# What every suite uses: a connection `db` with the extension loaded, and ways to state a test.
package require sqlite3
namespace import tcltest::test

set ROOT [file dirname [tcltest::testsDirectory]]
source [file join $ROOT test model.tcl]

# RAGGED_SETUP is SQL that makes the host an unusual one, such as PRAGMA encoding='UTF-16'.
proc connect {name {path :memory:}} {
    sqlite3 ::$name $path
    $name nullvalue NULL
    $name enable_load_extension 1
    if {[info exists ::env(RAGGED_SETUP)]} {$name eval $::env(RAGGED_SETUP)}
    $name eval {SELECT load_extension($::env(RAGGED_EXTENSION))}
}

proc read_file {path} {
    set channel [open $path]
    try {read $channel} finally {close $channel}
}

# The query sees the caller's variables, and gives all its columns as one flat list.
proc sql_test {name query expected} {
    uplevel 1 [list test $name $query -body [list db eval $query] -result [list {*}$expected]]
}

proc error_test {name query message} {
    uplevel 1 [list test $name $query -body [list db eval $query] -returnCodes error \
        -result $message]
}

# Runs `script` for many seeds. It draws its inputs from model.tcl and calls `expect`.
proc property {name runs script} {
    test $name {} -result $runs -body [list apply [list {name runs script} {
        for {set run 0} {$run < $runs} {incr run} {
            seed [zlib crc32 $name/$run]
            apply [list {} $script [namespace current]]
        }
        return $run
    } [uplevel 1 namespace current]] $name $runs $script]
}

# Fails unless the query's one value is `expected`, where ERROR stands for an error of ours.
proc expect {query expected} {
    if {[catch {uplevel 1 [list db onecolumn $query]} actual]} {
        if {$expected eq "ERROR" && [string match ragged*:* $actual]} return
    } elseif {$actual eq $expected} return
    error "[uplevel 1 [list subst -nocommands -nobackslashes $query]]\ngave $actual\nnot $expected"
}

connect db
