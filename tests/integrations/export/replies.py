"""What the tests expect of an export, worked out from a line of the index."""

import json


def image_count(row):
    return len(row["images"]) if row.get("images") else int(row["image"] is not None)


def is_true_answer(text, row):
    return text == row["answer"] if row["task"] == "match" else json.loads(text) == {"values": row["values"]}


def reply(row, *, error=0.0):
    """Each value off by `error` times what is allowed. In `match`, a wrong letter if that is over 1."""
    if row["task"] == "match":
        return row["answer"] if error <= 1 else "BA"[row["answer"] == "B"]
    values = row["values"]
    largest = max(abs(value or 0) for series in values for value in series)
    margins = row.get("margins") or [[0.05 * abs(value or largest) for value in series] for series in values]
    moved = [
        [(value or 0) + error * margin for value, margin in zip(*pair, strict=True)]
        for pair in zip(values, margins, strict=True)
    ]
    return json.dumps({"values": moved})
