"""Times sqlite-ragged from SQL, beside its peers. docs/performance.md has the method."""
