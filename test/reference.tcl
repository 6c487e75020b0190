# Makes docs/functions.md from ragged_functions, running every example for its output.

proc wrap {text} {
    regsub -all {(.{1,100})(?: |$)} $text "\\1\n" wrapped
    string trimright $wrapped
}

proc example_output {example} {
    set lines {}
    db eval $example row {lappend lines "-- [join [lmap column $row(*) {set row($column)}] |]"}
    join $lines \n
}

proc reference {} {
    set contents {}
    set sections {}
    db eval {SELECT *, family, options, parameters, returns FROM ragged_functions} f {
        set notes [list [dict get {scalar Scalar aggregate {Aggregate and window} table Table} $f(kind)]]
        if {$f(kind) eq "scalar" && $f(returns) eq "tensor"} {lset notes 0 "Scalar, and in FROM"}
        foreach {label condition} {
            Values {value->>'kind' = 'value'}
            Features {value->>'kind' = 'feature'}
            {May be sparse} {value->>'sparse'}
        } {
            set names [db eval "SELECT '`' || (value->>'name') || '`' FROM json_each(\$f(parameters))
                                WHERE $condition"]
            if {[llength $names]} {lappend notes "$label: [join $names {, }]"}
        }
        if {$f(options) ne "NULL"} {lappend notes "Options: `$f(options)`"}
        dict lappend contents $f(family) "\[[string range $f(name) [expr {
            $f(name) eq "ragged" ? 0 : 7}] end]\](#$f(name))"
        dict append sections $f(family) "\n### $f(name)\n\n`$f(signature)`\n\n[wrap $f(summary)]\n\n" \
            "[wrap [join $notes {. }].]\n\n```sql\n$f(example);\n[example_output $f(example)]\n```\n"
    }

    set page "# Functions

<!-- Generated from the descriptors in ext/functions by `make reference`. -->

\[rules.md\](rules.md) has what all functions share: types, kinds of argument, NULL and options.
An argument is of the kind *tensor* unless its entry lists it as a value or a feature. Options are
shown with their defaults.

| Family | Functions, after `ragged_` |
|---|---|
"
    dict for {family links} $contents {append page "| $family | [join $links {, }] |\n"}
    dict for {family section} $sections {append page "\n## $family\n$section"}
    return $page
}
