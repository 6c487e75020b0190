# A plain model of tensors for property tests: nested Tcl lists of a known rank, whose leaves are
# written as in JSON.

proc seed {value} {
    expr {srand($value)}
}

# From `low` to `high`, both included.
proc random {low high} {
    expr {$low + entier(rand() * ($high - $low + 1))}
}

proc choose {args} {
    lindex $args [random 0 [expr {[llength $args] - 1}]]
}

# The ends of each int width, and their neighbours in the next.
set INT_EDGES {127 128 -128 -129 32767 32768 -32768 -32769 2147483647 2147483648 -2147483648
    -2147483649 9223372036854775807 -9223372036854775808}

# `kind` is small, int, float or text.
proc random_leaf {kind} {
    switch $kind {
        small {random 0 9}
        int {expr {[random 0 5] ? [random -9 9] : [choose {*}$::INT_EDGES]}}
        float {expr {[random -40 40] / 4.0}}
        text {return \"[string repeat [choose a b é xy] [choose 0 1 1 2 3 40]]\"}
    }
}

# The type to name in ragged(x, type), so that an empty tensor has one too.
proc type_of {kind} {
    dict get {small int int int float float64 text text} $kind
}

# A size for each dimension: a number for a uniform one, ? for a ragged one.
proc random_shape {rank} {
    lmap _ [lrepeat $rank {}] {choose ? ? ? ? 0 1 2 3 3}
}

proc random_tensor {kind shape} {
    if {![llength $shape]} {return [random_leaf $kind]}
    set shape [lassign $shape size]
    if {$size eq "?"} {set size [random 0 4]}
    lmap _ [lrepeat $size {}] {random_tensor $kind $shape}
}

proc json {tensor rank} {
    if {$rank == 0} {return $tensor}
    return \[[join [lmap item $tensor {json $item [expr {$rank - 1}]}] ,]\]
}

# An SQL expression for the tensor, with its type and rank.
proc literal {tensor kind rank} {
    if {$rank == 0} {return "ragged_scalar([string map {\" '} $tensor])"}
    return "ragged('[json $tensor $rank]', '[type_of $kind]', 'ndim=$rank')"
}

# The items at `depth`, in order.
proc items {tensor depth} {
    set items [list $tensor]
    for {} {$depth > 0} {incr depth -1} {set items [concat {*}$items]}
    return $items
}

# Replaces each item at `depth` by the value of `script`, which sees it as `variable`.
proc map_items {variable tensor depth script {level {}}} {
    if {$level eq ""} {set level #[expr {[info level] - 1}]}
    if {$depth == 0} {
        uplevel $level [list set $variable $tensor]
        return [uplevel $level $script]
    }
    lmap item $tensor {map_items $variable $item [expr {$depth - 1}] $script $level}
}
