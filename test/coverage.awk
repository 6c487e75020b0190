# Sums the table of `llvm-cov report` by top folder, and fails if the total is below the targets.
$1 ~ /^(core|ext)\// || $1 == "TOTAL" {
    folder = $1
    sub(/\/.*/, "", folder)
    lines[folder] += $8
    missed_lines[folder] += $9
    branches[folder] += $11
    missed_branches[folder] += $12
}

END {
    split("core ext TOTAL", folders)
    for (i = 1; i <= 3; i++) {
        folder = folders[i]
        line_share = 100 - 100 * missed_lines[folder] / lines[folder]
        branch_share = 100 - 100 * missed_branches[folder] / branches[folder]
        printf "%-5s %6.2f%% of %5d lines, %6.2f%% of %5d branches\n", folder, line_share,
            lines[folder], branch_share, branches[folder]
    }
    exit !(line_share >= 98 && branch_share >= 92)
}
