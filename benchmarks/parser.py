"""Is the parser linear? Each hostile reply is timed at 100 kB and at 1 MB: the ratio should be near 10."""

from time import process_time

from _chartbench.metric.parse import parse_reply

UNITS = [
    *("[", "]", "[]", "[1]", "[[1],", "[1", '["', "[#", "[/*", "{", "1,", "1 ", "9", " ", "\\", "'"),
    *('"values":', '{"values": [[1]]},', "<think>", "<|", "Final: [1]\n", "1, ", "1\n"),
    *(
        "a: [1]\n",
        "x: 1\n",
        "x | 1\n",
        "x,1\n",
        "<table><tr><td>1",
        "<td",
        '{"a": 1} ',
        "\\begin{matrix}",
        "**",
        "a:",
        "\\begin{tabular}{l}",
        "[[1, 2, 3], [4, 5, 6]] Wait ",
        "x;1,2\t3\n",
    ),
]
OPENINGS = ["", '{"values": [[']


def seconds(reply: str) -> float:
    started = process_time()
    parse_reply(reply, (2, 3), series_names=["a", "b"], categories=["x", "y", "z"])
    return process_time() - started


def main() -> None:
    print(f"{'reply':<40}{'1 MB, s':>9}{'ratio':>7}")
    for opening in OPENINGS:
        for unit in UNITS:
            small, large = (seconds(opening + unit * (size // len(unit))) for size in (10**5, 10**6))
            print(f"{opening + unit + '...'!r:<40}{large:>9.2f}{large / small:>7.1f}")


if __name__ == "__main__":
    main()
