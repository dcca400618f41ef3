"""Servers to compare with: `python -m benchmarks.peers (empty | zen) VERSION --port N`."""

import gc
import json
import sys
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from pydantic import create_model


def make_app(kind, version):
    fields = {feature["name"]: int for feature in version["features"]}
    request = create_model("Request", application_id=str, features=create_model("F", **fields))
    app = FastAPI()
    app.get("/readyz")(lambda: "ok")

    if kind == "empty":

        @app.post("/decide")
        async def validate_only(body: request) -> dict[str, str]:
            return {"outcome": "approve"}

    else:
        import zen

        scorecard = zen.ZenEngine().create_decision(json.dumps(_zen_graph(version)))

        @app.post("/decide")
        async def score_only(body: request) -> dict[str, float]:
            return scorecard.evaluate(body.features.model_dump())["result"]

    return app


def _zen_graph(version):
    """A scorecard on the version's own bins: a table for each feature, then their sum."""
    risks = {k: v for each in version["model"]["subscales"] for k, v in each["risks"].items()}
    tables = [_zen_table(feature, risks[feature["name"]]) for feature in version["features"]]
    total = {"id": "e", "key": "score", "value": " + ".join(table["id"] for table in tables)}
    nodes = [
        {"id": "in", "type": "inputNode"},
        *tables,
        {"id": "sum", "type": "expressionNode", "content": {"expressions": [total]}},
        {"id": "out", "type": "outputNode"},
    ]
    links = [pair for t in tables for pair in [("in", t["id"]), (t["id"], "sum")]]
    return {
        "nodes": [{"name": node["id"], **node} for node in nodes],
        "edges": [
            {"id": source + target, "sourceId": source, "targetId": target}
            for source, target in [*links, ("sum", "out")]
        ],
    }


def _zen_table(feature, risks):
    tests = [*(f"< {edge}" for edge in feature["edges"]), "", *map(str, feature["special"])]
    rows = list(zip(tests, risks, feature["bins"], strict=True))
    intervals = len(feature["edges"]) + 1
    codes_first = [row for row in rows[intervals:] if row[2]["rows"]] + rows[:intervals]
    name = f"points{feature['name']}"
    content = {
        "hitPolicy": "first",
        "inputs": [{"id": "i", "name": "value", "field": feature["name"]}],
        "outputs": [{"id": "o", "name": "points", "field": name}],
        "rules": [
            {"_id": str(at), "i": test, "o": str(-risk // 10_000)}
            for at, (test, risk, _) in enumerate(codes_first)
        ],
    }
    return {"id": name, "type": "decisionTableNode", "content": content}


if __name__ == "__main__":
    _, kind, path, _, port = sys.argv
    app = make_app(kind, json.loads(Path(path).read_bytes()))
    gc.freeze()
    uvicorn.run(app, port=int(port), access_log=False, server_header=False, proxy_headers=False)
