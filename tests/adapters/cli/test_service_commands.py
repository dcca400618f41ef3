import json

from tests.support import loans
from tests.support.cli import lendglass


def test_a_version_goes_from_a_file_to_live_and_back_to_a_file(empty_bank, tmp_path):
    def models(role, *arguments, expect=0):
        return lendglass("models", *arguments, bank=empty_bank, role=role, expect=expect)

    (tmp_path / "version.json").write_bytes(loans.version())
    version = models("modeller", "submit", tmp_path / "version.json").out[:8]
    assert "need the role compliance" in models("modeller", "approve", version, expect=2).err
    assert "Debts too high for income" in models("compliance", "show", version).out
    models("compliance", "approve", version)
    models("compliance", "activate", version)
    assert "loans (synthetic)  live" in models("auditor", "list").out
    models("auditor", "export", version, "--out", tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_bytes() == loans.version()


def test_replay_exits_with_1_when_something_was_changed(bank):
    kept, changed = (bank.decide()["decision_id"] for _ in range(2))
    bank.tamper(("DELETE FROM payloads WHERE id = %s", changed))
    assert lendglass("replay", kept, bank=bank, role="auditor").out == f"{kept}: match\n"
    report = lendglass("replay", "--all", bank=bank, role="auditor", expect=1).out
    assert f"{changed}: tampered" in report
    assert "Replayed 2 decisions" in report


def test_keys_are_created_listed_and_revoked(empty_bank):
    def keys(*arguments):
        return lendglass("keys", *arguments, bank=empty_bank, role="admin").out.strip()

    keys("revoke", keys("create", "los", "--role", "originator"))
    listed = {each["principal"]: each for each in json.loads(keys("list", "--json"))}
    assert listed["los"]["revoked_at"]
    assert not listed["admin"]["revoked_at"]


def test_decisions_are_listed_counted_and_exported(bank, tmp_path):
    def decisions(*arguments, expect=0):
        return lendglass("decisions", *arguments, bank=bank, role="auditor", expect=expect)

    approved, declined = (bank.decide(each)["decision_id"] for each in (loans.GOOD, loans.POOR))
    listed = decisions("list", "outcome=decline").out
    assert (declined in listed, approved in listed) == (True, False)
    assert decisions("count", "--by", "outcome").out.split()[2:] == ["approve", "1", "decline", "1"]
    assert json.loads(decisions("show", approved).out)["features"] == loans.GOOD
    assert "decision.opened" in lendglass("audit", "acts", bank=bank, role="auditor").out
    decisions("export", "--out", tmp_path / "out.jsonl", "outcome=approve")
    assert json.loads((tmp_path / "out.jsonl").read_text())["decision_id"] == approved
    assert "outcom: is not a known field" in decisions("list", "outcom=decline", expect=2).err


def test_an_export_that_meets_a_changed_record_leaves_no_file(bank, tmp_path):
    bank.tamper(("DELETE FROM payloads WHERE id = %s", bank.decide()["decision_id"]))
    out = tmp_path / "out.csv"
    lendglass("decisions", "export", "--out", out, bank=bank, role="auditor", expect=3)
    assert not out.exists()
