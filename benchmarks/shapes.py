"""Time and memory to read each shape of upload, at 10,000 rows and at 100,000.

    python -m benchmarks.shapes

Times are the reading process's CPU seconds, and memory is its peak. The exit status is 1 if either
grows faster than the rows, or if refusing a workbook that is too long takes over 2 seconds.
Needs Linux or macOS.
"""

import io
import resource
import sys
import tempfile
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from benchmarks.texts import apart, peak_megabytes
from shiftlab.data.datasets import Datasets
from shiftlab.data.tables import MAX_ROWS
from shiftlab.data.uploads.reading.process import stop_idle_workers
from shiftlab.errors import SettingsError

USUAL, MOST_SECONDS = 10_000, 2


def texts(rows):
    return [(f"Review {n} says that it was {'very ' * (n % 20)}fine", n % 2) for n in range(rows)]


def scores(rows, tests):
    return [(f"net-{n // tests}", f"set {n % tests}", 20 + n * 7 % 6001 / 100) for n in range(rows)]


def csv(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]).encode()


def features(rows):
    cells = ([*(n * k % 97 / 10 for k in range(3, 23)), "pqr"[n % 3], n % 2] for n in range(rows))
    return csv(",".join([*(f"x{k}" for k in range(20)), "source", "label"]), cells)


def zipped(files):
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for place, data in enumerate(files):
            archive.writestr(f"part {place}.csv", data)
    return packed.getvalue()


def by_source(rows):
    return zipped(csv("text,label", texts(rows)[k::5]) for k in range(5))


def by_test_set(rows):
    return zipped(csv("model,top1", (r[::2] for r in scores(rows, 5)[k::5])) for k in range(5))


def two_names(rows):
    models = ((f"net-{n // 4}", f"v{n % 4}", a, a / 2) for n, (*_, a) in enumerate(scores(rows, 1)))
    return csv("architecture,checkpoint,id,ood", models)


def dated(rows):
    days = (f"{date(2015, 1, 1) + timedelta(n % 3000):%d/%m/%Y}" for n in range(rows))
    pairs = (("A premise", *row, day) for row, day in zip(texts(rows), days, strict=True))
    return csv("premise,hypothesis,label,date", pairs)


def markdown(rows):
    lines = (f"| {name} | **{a:.2f}** | {a / 2:.2f} |" for name, _, a in scores(rows, 1))
    return "\n".join(["| model | id | ood |", "|-|-|-|", *lines]).encode()


def parquet(rows):
    # A reading process starts with its parent's peak memory, so only the writer imports these.
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = io.BytesIO()
    pq.write_table(pa.table(list(zip(*texts(rows), strict=True)), ["text", "label"]), file)
    return file.getvalue()


def workbook(rows):
    from openpyxl import Workbook

    book, file = Workbook(write_only=True), io.BytesIO()
    for title, table in ("Reviews", texts(rows)), ("Sample", texts(50)):
        sheet = book.create_sheet(title)
        for row in [("text", "label"), *table]:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def long(rows):
    return csv("model,dataset,acc1", scores(rows, 5))


def tests(word):
    return {"id_column": f"{word} 0", "ood_column": f"{word} 1"}


SHAPES = {
    "Twenty features": (features, "features", {}),
    "Five files of texts": (by_source, "texts", {}),
    "Five files of accuracies": (by_test_set, "accuracies", {"columns": tests("part")}),
    "A long table": (long, "accuracies", {"columns": tests("set")}),
    "Names in two columns": (two_names, "accuracies", {}),
    "Pairs, split by date": (dated, "texts", {"layout": {"shift": "date"}}),
    "Markdown": (markdown, "accuracies", {}),
    "Parquet, split by length": (parquet, "texts", {"layout": {"shift": "length"}}),
    "A chosen sheet": (workbook, "texts", {"layout": {"sheet": "Reviews", "shift": "length"}}),
}


def write(path, make, rows):
    path.write_bytes(make(rows))


def read(path, kind, options):
    """The seconds, the megabytes, and the rows that were kept."""
    kept = 0
    with suppress(SettingsError):
        upload, _ = Datasets(path.parent).upload(path.read_bytes(), kind, **options)
        kept = upload.row_count
    stop_idle_workers()
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime, peak_megabytes(resource.RUSAGE_CHILDREN), kept


def measure(rows, make, kind, options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "upload"
        apart(write, path, make, rows)
        return apart(read, path, kind, options)


def main():
    failed = False
    for name, shape in SHAPES.items():
        usual, large = (measure(rows, *shape) for rows in (USUAL, 10 * USUAL))
        said = (
            f"{seconds:.1f} s, {mb:.0f} MB, {kept:,} kept" for seconds, mb, kept in (usual, large)
        )
        print(f"{name}:", " -> ".join(said), flush=True)
        failed |= not large[2] or large[0] > 10 * usual[0] or large[1] > 10 * usual[1]
    seconds, _, kept = measure(MAX_ROWS + 1, workbook, "texts", {})
    print(f"A sheet that is too long, beside a short one: refused in {seconds:.1f} s")
    return int(failed or kept or seconds > MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
