"""The stored size of real lists of ids, beside JSON and JSONB."""

import csv
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from ..peers import apsw
from ..session import Session
from ..table import Table, figure, times


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").split("\n") if line]


def _grouped(pairs: Iterable[tuple[str, str]]) -> list[list[str]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return list(groups.values())


def _numbered(lists: list[list[str]]) -> list[list[int]]:
    """Ids by falling count, as a vocabulary gives them."""
    ids = {word: id for id, (word, _) in enumerate(Counter(chain(*lists)).most_common())}
    return [[ids[word] for word in words] for words in lists]


def _movies(folder: Path) -> list[list[int]]:
    ratings = (line.split("::") for line in _lines(folder / "movietweetings/ratings.dat"))
    return [list(map(int, movies)) for movies in _grouped((row[0], row[1]) for row in ratings)]


def _baskets(folder: Path) -> list[list[int]]:
    days = sorted(path for path in (folder / "retail").iterdir() if path.suffix == ".csv")
    sales = chain.from_iterable(csv.DictReader(_lines(day)) for day in days)
    return _numbered(_grouped((sale["InvoiceNo"], sale["StockCode"]) for sale in sales))


def _messages(folder: Path) -> list[list[int]]:
    lines = _lines(folder / "sms/SMSSpamCollection")
    return _numbered([line.lower().split()[1:] for line in lines])


def _people(folder: Path) -> list[list[int]]:
    rows = (line.split(", ") for line in _lines(folder / "adult/adult.data"))
    return _numbered([[field for field in row if not field.isdigit()] for row in rows])


SOURCES = {
    "MovieTweetings: a user's IMDb ids": _movies,
    "Online Retail: an invoice's products": _baskets,
    "SMS Spam Collection: a message's words": _messages,
    "Adult: a person's categories": _people,
}


def run(session: Session) -> Iterator[Table]:
    if session.data_folder is None:
        print("size: skipped, since no --data folder was given", file=sys.stderr)
        return
    db = session.connect()
    recent = apsw.Connection(":memory:")  # JSONB is newer than the oldest SQLite that we support
    header = ["Lists", "Rows", "Mean length", "Ours", "JSON", "JSONB", "JSON over ours"]
    table = Table("Bytes a list", header)
    for name in filter(session.wants, SOURCES):
        try:
            lists = SOURCES[name](session.data_folder)
        except OSError as error:
            session.fail(f"{name}: {error}")
            continue
        texts = [json.dumps(ids, separators=(",", ":")) for ids in lists]
        total = "SELECT sum(length({}(value))) FROM json_each(:texts)"
        ours = db.value(total.format("ragged"), texts=json.dumps(texts))
        jsonb = recent.execute(total.format("jsonb"), {"texts": json.dumps(texts)}).get
        text = sum(map(len, texts))
        means = (figure(sum_ / len(lists)) for sum_ in (sum(map(len, lists)), ours, text, jsonb))
        table.add(name, f"{len(lists):,}", *means, times(text / ours))
    yield table
