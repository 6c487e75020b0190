"""Queries over a table with a list in each row."""

from dataclasses import dataclass, replace

from ..data import WIDTH
from ..tensor import Agreement
from ..workload import Workload, as_query
from .calls import BUCKETS

LAST_20 = "OVER (PARTITION BY :person ORDER BY :moment ROWS BETWEEN 20 PRECEDING AND 1 PRECEDING)"
_BY_PERSON = "OVER (PARTITION BY :person ORDER BY :moment)"
HISTORY = f"ragged_history(:item, :moment, 20) {_BY_PERSON}"
DUCKDB_HISTORY = f"list(item) {LAST_20.replace(':', '')}"
_PAIRS = "flatten(list_transform(a_words, lambda p: list_transform(b_words, lambda q: {})))"
_COUNTS = (
    "SELECT json_group_object(value, n) {} FROM (SELECT value, count(*) AS n FROM {} GROUP BY 1)"
)
_SUM = "list_sum(ids)::BIGINT"
_PAD = f"list_resize(ids, {WIDTH}, 0)"


@dataclass(frozen=True)
class Query:
    workload: Workload
    target: str
    floor: str = ""  # the same scan with no work in it: sign() of a blob returns at once


def _query(
    name: str, ours: str, duckdb: str, json: str = "", agreement: Agreement = Agreement.VALUES
) -> Workload:
    return Workload(name, as_query(ours), {"duckdb": duckdb}, agreement, json)


def _packed(name: str, ours: str, duckdb: str) -> Workload:
    return replace(_query(f"{name}, 1,024 lists a blob", ours, duckdb), lists_per_blob=1024)


QUERIES = [
    Query(
        _query(
            "hashed cross, text",
            f"ragged_cross_hashed({BUCKETS}, :a_words, :b_words)",
            _PAIRS.format(f"hash(p, q) % {BUCKETS}"),
            agreement=Agreement.LENGTHS,
        ),
        "3x",
    ),
    Query(
        _query(
            "text cross",
            "ragged_cross(:a_words, :b_words)",
            _PAIRS.format("p || '_X_' || q"),
            "(SELECT json_group_array(p.value || '_X_' || q.value)"
            " FROM json_each(:a_text) AS p CROSS JOIN json_each(:b_text) AS q)",
        ),
        "4x",
    ),
    Query(
        _query(
            "bincount per row",
            "ragged_bincount(:ids)",
            "list_histogram(ids)",
            f"({_COUNTS.format('', 'json_each(:ids_json)')})",
        ),
        "3x",
    ),
    Query(_query("sort per row", "ragged_sort(:ids)", "list_sort(ids)"), "4x"),
    Query(_query("parse JSON", "ragged(:ids_json)", "ids_json::BIGINT[]"), "6x"),
    Query(
        _query(
            "bincount over the table",
            "ragged_bincount_agg(:ids)",
            "SELECT map(list(id ORDER BY id), list(n ORDER BY id)) AS r FROM (SELECT id,"
            " count(*) AS n FROM (SELECT unnest(ids) AS id FROM {table}) GROUP BY id)",
            _COUNTS.format("AS r", "{table}, json_each(:ids_json)"),
        ),
        "1.5x",
    ),
    Query(_packed("sum", "ragged_sum(:ids)", _SUM), "2x"),
    Query(_packed("pad", f"ragged_to_tensor(:ids, {WIDTH})", _PAD), "2x"),
    Query(
        _query("sum", "ragged_sum(:ids)", _SUM, "(SELECT sum(value) FROM json_each(:ids_json))"),
        "1.5x the floor",
        "sign(:ids)",
    ),
    Query(
        _query(
            "contains",
            "ragged_contains(:ids, 77)",
            "list_contains(ids, 77)",
            "EXISTS (SELECT 1 FROM json_each(:ids_json) WHERE value = 77)",
        ),
        "1.5x the floor",
        "sign(:ids)",
    ),
    Query(_query("pad", f"ragged_to_tensor(:ids, {WIDTH})", _PAD), "1.5x the floor", "sign(:ids)"),
    Query(
        _query(
            "last-20 history window",
            HISTORY,
            DUCKDB_HISTORY,
            f"json_group_array(:item) {LAST_20}",
        ),
        "1.3x the floor",
        f"count(:item) {_BY_PERSON}",
    ),
]

# Ours, and SQLite's own, each giving a number that both must agree on.
BESIDE_JSON = {
    "`ragged_each` and `json_each`, a list per row": (
        "SELECT sum(value) FROM {table}, ragged_each(:ids)",
        "SELECT sum(value) FROM {table}, json_each(:ids_json)",
    ),
    "`ragged_json` of `ragged_agg`, and `json_group_array`": (
        "SELECT length(ragged_json(ragged_agg(:item))) FROM {table}",
        "SELECT length(json_group_array(:item)) FROM {table}",
    ),
    "`ragged_json` of a stored list, and `json_group_array`": (
        "SELECT length(ragged_json(:item))",
        "SELECT length(json_group_array(:item)) FROM {table}",
    ),
}
