"""Recomputes the golden decisions with whichever Python runs this. Fails unless the bytes agree."""

import gzip
import sys
from pathlib import Path

import orjson

from domain.application import Application
from domain.decision import Case, Decider

checked = 0
for path in sorted(Path(__file__).parent.glob("*.version.json.gz")):
    decider = Decider(gzip.decompress(path.read_bytes()))
    stored = path.with_name(path.name.replace("version.json", "decisions.jsonl"))
    for line in gzip.decompress(stored.read_bytes()).splitlines():
        record = orjson.loads(line)
        application = Application(**{key: record[key] for key in ("application_id", "features")})
        case = Case(application, record["decision_id"], record["decided_at"], record["caller"])
        if orjson.dumps(decider.decide([case])[0]) != line:
            sys.exit(f"{stored.name}: {record['application_id']} came out differently")
        checked += 1
print(f"{checked} golden decisions agree on Python {sys.version.split()[0]}")
sys.exit(not checked)
