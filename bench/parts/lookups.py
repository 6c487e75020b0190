"""What must not grow: a row's cost with the size of a shared argument, a value's with its list."""

from collections.abc import Iterator

from ..data import Dataset, Shape
from ..ours import Ours
from ..session import Session
from ..sqlite import Statement
from ..table import Table, figure, times
from ..tensor import DisagreementError

ROWS = 50_000
SIZES = (1000, 100_000)
SUBQUERY_ROWS = 50  # SQLite copies an unpinned argument for each row

# The large argument, and the call that takes it.
LOOKUPS = {
    "ragged_gather": ("scores", "{large}, :ids"),
    "ragged_at": ("neighbours", "{large}, :item"),
    "ragged_lookup": ("vocab", "{large}, :words"),
    "ragged_isin": ("members", ":ids, {large}"),
    "ragged_embedding_bag": ("embeddings", "{large}, :ids"),
}
FORMS = {
    "pinned": "(SELECT ragged_pin(tensor) FROM model)",
    "bound": ":large",
    "subquery": "(SELECT tensor FROM model)",
}
# A plain SELECT returns every row, since an aggregate would let SQLite cache the large column.
INTERFACES = {
    "SELECT": "SELECT {call} AS r FROM {{table}} AS t WHERE t.rowid <= {rows}",
    "FROM": "SELECT count(value) FROM {{table}} AS t, {call} WHERE t.rowid <= {rows}",
}

LIST_LENGTH = 100_000
_SLIDING = "SELECT count(r) FROM (SELECT {} OVER (ORDER BY rowid {}) AS r FROM {{table}})"
GROWTH = {
    **{
        f"`ragged_{name}`": f"SELECT typeof(ragged_{name}(:serials, :others))"
        for name in ("isin", "has_any", "has_all", "intersect", "except", "jaccard")
    },
    "`ragged_unique`": "SELECT typeof(ragged_unique(:serials))",
    "`ragged_vocab`": "SELECT typeof(ragged_vocab(:serials))",
    "`ragged_lookup`": "SELECT typeof(ragged_lookup(:serials, :others))",
    **{
        f"`ragged_{name}`, sliding": _SLIDING.format(f"ragged_{name}(:item)", "ROWS 19 PRECEDING")
        for name in ("agg", "stack", "bincount_agg", "vocab")
    },
    "`ragged_history`": _SLIDING.format("ragged_history(:item, :moment, 20)", ""),
}


def _costs_per_row(
    session: Session, ours: Ours, function: str, size: int
) -> dict[tuple[str, str], float]:
    """Nanoseconds, by interface and form. Both sizes get the same small ids."""
    name, arguments = LOOKUPS[function]
    db = ours.db
    large = Ours(db, Dataset(1, Shape(vocabulary=size))).blob(name)
    db.value("CREATE TABLE IF NOT EXISTS model(tensor)")
    db.value("REPLACE INTO model(rowid, tensor) VALUES (1, :large)", large=large)

    def prepare(template: str, form: str, rows: int) -> Statement:
        call = f"{function}({arguments.format(large=FORMS[form])})"
        statement = db.prepare(ours.over_table(template.format(call=call, rows=rows)))
        if form == "bound":
            statement.bind("large", large)
        return statement

    stacked = f"SELECT ragged_stack(r) FROM ({INTERFACES['SELECT']})"
    if len({prepare(stacked, form, SUBQUERY_ROWS).value() for form in FORMS}) > 1:
        raise DisagreementError("the result depends on how the large argument is passed")
    costs = {}
    for interface, template in INTERFACES.items():
        for form in FORMS:
            rows = min(ours.data.rows, SUBQUERY_ROWS) if form == "subquery" else ours.data.rows
            seconds = session.timer.time(prepare(template, form, rows).run)
            costs[interface, form] = seconds * 1e9 / rows
    return costs


def _large_arguments(session: Session) -> Table:
    ours = Ours(session.connect(), Dataset(session.rows or ROWS, Shape(vocabulary=SIZES[0])))
    table = Table(
        f"Nanoseconds a row over {ours.data.rows:,} rows, with a large argument made for "
        f"{SIZES[0]:,} ids and for {SIZES[1]:,}",
        ["Function", "In", *(f"{form.title()}, {size:,}" for form in FORMS for size in SIZES)],
    )
    idle = INTERFACES["SELECT"].format(call="sign(:ids)", rows=ours.data.rows)
    floor = session.timer.time(ours.prepare(ours.over_table(idle)).run) * 1e9 / ours.data.rows
    table.caption += f". Returning a row to Python takes {figure(floor)} of each SELECT figure"
    for function in filter(session.wants, LOOKUPS):
        with session.attempt(function):
            by_size = [_costs_per_row(session, ours, function, size) for size in SIZES]
            for interface in INTERFACES:
                cells = (figure(costs[interface, form]) for form in FORMS for costs in by_size)
                table.add(f"`{function}`", interface, *cells)
    return table


def _growth(session: Session) -> Table:
    length = session.rows or LIST_LENGTH
    sizes = [Ours(session.connect(), Dataset(rows)) for rows in (length, 10 * length)]
    header = ["Function", *(f"{ours.data.rows:,} values" for ours in sizes), "Growth"]
    table = Table("Nanoseconds a value, in one long list or one partition", header)
    for name in filter(session.wants, GROWTH):
        with session.attempt(name):
            runs = {str(o.data.rows): o.prepare(o.over_table(GROWTH[name])).run for o in sizes}
            seconds = session.timer.race(runs)
            small, large = (time * 1e9 / int(rows) for rows, time in seconds.items())
            table.add(name, figure(small), figure(large), times(large / small))
    return table


def run(session: Session) -> Iterator[Table]:
    yield _large_arguments(session)
    yield _growth(session)
