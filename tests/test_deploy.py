from pathlib import Path

import kubernetes_validate
import yaml

MANIFESTS = Path(__file__).parents[1] / "deploy/kubernetes"


def test_the_manifests_meet_the_kubernetes_schemas():
    documents = [d for path in MANIFESTS.iterdir() for d in yaml.safe_load_all(path.read_text())]
    assert len(documents) == 8
    for each in documents:
        kubernetes_validate.validate(each, "1.34", strict=True)
