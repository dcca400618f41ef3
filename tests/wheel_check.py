"""Installs the built wheel away from the checkout, under the given Python.

A client that is generated from the contract then makes a decision with it.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.bank import ok
from tests.support.server import Demo

CHECKOUT = Path(__file__).resolve().parents[1]
CALL = """
import json, sys
from generated import AuthenticatedClient
from generated.api.decisions import decide
from generated.models import Application

client = AuthenticatedClient(sys.argv[1], sys.argv[2], httpx_args={"trust_env": False})
body = Application.from_dict({"application_id": "A-1", "features": json.loads(sys.argv[3])})
made = decide.sync(client=client, body=body)
print(json.dumps({"decision_id": made.decision_id, "outcome": made.outcome}))
"""


def run(*command):
    subprocess.run(command, check=True)


with TemporaryDirectory() as name:
    folder = Path(name)
    os.chdir(folder)
    run(sys.executable, "-m", "build", "--quiet", "--outdir", folder, CHECKOUT)
    run(sys.argv[1], "-m", "venv", "venv")
    [wheel], pins = folder.glob("*.whl"), CHECKOUT / "deploy/requirements.txt"
    run("venv/bin/pip", "install", "--quiet", "--no-compile", "-c", pins, f"{wheel}[embedded]")
    run(sys.executable, "-m", "venv", "generator")  # Its pins conflict with ours.
    run("generator/bin/pip", "install", "--quiet", "--no-compile", "openapi-python-client==0.29.1")
    generate = ["generator/bin/openapi-python-client", "generate", "--meta", "none"]
    run(*generate, "--path", CHECKOUT / "contracts/openapi.json", "--output-path", "generated")
    with Demo(folder, program=folder / "venv/bin/lendglass") as demo:
        stored = ok(demo.client("auditor").get("/decisions"))["items"][0]
        features = (
            demo.client("auditor").get(f"/decisions/{stored['decision_id']}").json()["features"]
        )
        call = [demo.url, demo.keys["originator"], json.dumps(features)]
        decision = json.loads(subprocess.check_output(["generator/bin/python", "-c", CALL, *call]))
        replayed = demo.client("auditor").post(
            "/replay", json={"decision_id": decision["decision_id"]}
        )
        assert (decision["outcome"], ok(replayed)["status"]) == ("decline", "match")
    print(f"{wheel.name} made a decision and replayed it")
    run("venv/bin/python", CHECKOUT / "tests/golden/check.py")
