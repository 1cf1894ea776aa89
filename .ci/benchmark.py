"""Time mcp-lint beside its peers, in one run. docs/performance.md says how to run it and what it measures."""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

MCP_LINT = os.environ["MCP_LINT"]
SHARED = Path(os.environ["SHARED"]).resolve()
AST_GREP_RULE = """
id: old-names
language: rust
rule: {kind: string_literal, regex: '^"(initialize|Mcp-Session-Id|2025-06-18)"$'}
"""

Command = list[str]


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


def run_once(command: Command, folder: Path) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1):
        sys.exit(f"{' '.join(command)} exited with {child.returncode}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def compare(work: str, ours: Command, other: Command, limit: float, folder: Path, rounds: int) -> bool:
    """Print one row. The two commands take turns, so that a busy machine slows both."""
    pairs = [(run_once(ours, folder), run_once(other, folder)) for _ in range(rounds)]
    own_time, other_time = (statistics.median(pair[side].seconds for pair in pairs) for side in (0, 1))
    own_peak, other_peak = (max(pair[side].mebibytes for pair in pairs) for side in (0, 1))
    ratio = own_time / other_time
    print(
        f"| {work} | {own_time:.3f} s, {own_peak:.0f} MiB | {other_time:.3f} s, {other_peak:.0f} MiB "
        f"| {ratio:.3f} | {limit:.3f} |",
        flush=True,
    )
    return ratio <= limit


def write_findings(path: Path, count: int) -> None:
    reads = (f'fn read_{n}(headers: &Headers) {{ headers.get("mcp-session-id"); }}\n' for n in range(count))
    path.write_text("".join(reads))


def prepare(folder: Path) -> str:
    """Write the inputs, and return one MCP file of the corpus's largest crate."""
    subprocess.run([sys.executable, SHARED / "score.py", "unpack", folder / "corpus"], check=True)
    for copy in range(10):
        shutil.copytree(folder / "corpus", folder / "corpus10" / str(copy), copy_function=os.link)
    for megabytes in (100, 1000):
        with (folder / f"{megabytes}.jsonl").open("w") as capture:
            subprocess.run([sys.executable, SHARED / "big_capture.py", str(megabytes)], stdout=capture, check=True)
    write_findings(folder / "few.rs", 2_000)
    write_findings(folder / "many.rs", 20_000)
    largest = max((folder / "corpus").iterdir(), key=lambda crate: sum(f.stat().st_size for f in crate.rglob("*.rs")))
    return str(next(file for file in sorted(largest.rglob("*.rs")) if '"tools/list"' in file.read_text()))


def main() -> int:
    def check(path: str) -> Command:
        return [MCP_LINT, "check", path]

    ast_grep = ["ast-grep", "scan", "--inline-rules", AST_GREP_RULE, "corpus"]
    validator = ["mcp-trace-validator", "validate", "100.jsonl"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        one_file = prepare(folder)
        rows = [
            ("Corpus, beside ast-grep", check("corpus"), ast_grep, 1 / 3, 9),
            ("One named file, beside the same ast-grep run", check(one_file), ast_grep, 1 / 10, 9),
            ("100 MB capture, beside mcp-trace-validator", check("100.jsonl"), validator, 1 / 12, 3),
            ("Ten corpora, beside one", check("corpus10"), check("corpus"), 12, 5),
            ("1,000 MB capture, beside 100 MB", check("1000.jsonl"), check("100.jsonl"), 12, 3),
            ("20,000 findings, beside 2,000", check("many.rs"), check("few.rs"), 12, 5),
        ]
        print("| Work | mcp-lint | Other | Ratio | At most |\n|---|---|---|---|---|")
        met = [compare(work, ours, other, limit, folder, rounds) for work, ours, other, limit, rounds in rows]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
