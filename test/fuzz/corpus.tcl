# usage: corpus.tcl pack|unpack FILE FOLDER
# libFuzzer keeps a file for each input. The repository keeps one file, with a line of hex for each.
lassign $argv action packed folder

proc with_file {variable path mode script} {
    upvar 1 $variable channel
    set channel [open $path $mode]
    try {uplevel 1 $script} finally {close $channel}
}

if {$action eq "pack"} {
    set lines [lmap path [glob -directory $folder *] {
        binary encode hex [with_file input $path rb {read $input}]
    }]
    with_file output $packed wb {puts $output [join [lsort $lines] \n]}
} else {
    file mkdir $folder
    foreach line [with_file input $packed r {read $input}] {
        with_file output $folder/[zlib crc32 $line] wb {
            puts -nonewline $output [binary decode hex $line]
        }
    }
}
