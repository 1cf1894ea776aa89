"""Check SARIF logs against the schema and against what GitHub code scanning demands.

check_sarif.py SCHEMA LOG...
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from jsonschema.validators import validator_for

Json = dict[str, Any]


def rule_faults(rule: Json) -> Iterator[str]:
    for field in ("shortDescription", "fullDescription", "help"):
        if not rule.get(field, {}).get("text"):
            yield f"rule {rule['id']} has no {field}"
    if len(rule["fullDescription"]["text"]) > 1024:
        yield f"rule {rule['id']} has too long a description"


def location_faults(location: Json) -> Iterator[str]:
    uri, region = location["physicalLocation"]["artifactLocation"]["uri"], location["physicalLocation"]["region"]
    if uri.startswith(("/", "./")) or quote(unquote(uri)) != uri:
        yield f"{uri} is not a relative, percent-encoded URI"
    if (region["startLine"], region["startColumn"]) > (region["endLine"], region["endColumn"]):
        yield f"a region of {uri} ends before it starts"


def github_faults(run: Json) -> Iterator[str]:
    rules, results = run["tool"]["driver"]["rules"], run["results"]
    if not 0 < len(results) <= 25_000:
        yield f"{len(results)} results"
    if len({json.dumps(result["partialFingerprints"]) for result in results}) < len(results):
        yield "two results share a fingerprint"
    for rule in rules:
        yield from rule_faults(rule)
    for result in results:
        if rules[result["ruleIndex"]]["id"] != result["ruleId"]:
            yield f"the index of {result['ruleId']} points at another rule"
        for location in result["locations"] + result.get("relatedLocations", []):
            yield from location_faults(location)


def main(schema_file: str, *logs: str) -> int:
    schema = json.loads(Path(schema_file).read_bytes())
    validator = validator_for(schema)(schema)
    failed = False
    for name in logs:
        log = json.loads(Path(name).read_bytes())
        faults = [f"{error.json_path}: {error.message[:200]}" for error in validator.iter_errors(log)]
        faults = faults or list(github_faults(log["runs"][0]))
        print(f"{Path(name).name}:", "; ".join(faults[:10]) or f"{len(log['runs'][0]['results'])} valid results")
        failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
