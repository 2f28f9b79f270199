"""Which answers of the API server are tried again, and then waited out."""

import pytest
from ansible_collections.gpuproof.core.plugins.module_utils._kube import client, kinds

from tests.small_api import only_small_api


@pytest.mark.parametrize(("status", "passes"), [(429, True), (500, True), (503, True), (403, False)])
def test_a_refusal_that_may_pass_is_tried_again_and_is_an_outage(monkeypatch, status, passes):
    monkeypatch.setattr(client, "RETRY_PAUSES", (0, 0))
    with only_small_api() as api:
        cluster = client.Cluster({"host": api.url, "api_key": "abc"})
        api.requests.clear()
        api.respond = lambda request: (status, {"message": "not now"})

        with pytest.raises(client.ApiError) as refusal:
            cluster.get(kinds.POD, "gpus", "load")

    assert (len(api.requests), cluster.may_recover(refusal.value)) == (3 if passes else 1, passes)


@pytest.mark.parametrize(
    ("status", "is_missing"),
    [
        ({"message": 'namespaces "gpus" not found', "details": {"name": "gpus", "kind": "namespaces"}}, True),
        ({"message": 'secrets "namespaces" not found', "details": {"name": "namespaces", "kind": "secrets"}}, False),
        ({"message": "no route to /api/v1/namespaces/gpus/pods"}, False),
    ],
)
def test_a_missing_namespace_is_known_by_the_resource_of_the_refusal(status, is_missing):
    with only_small_api() as api:
        cluster = client.Cluster({"host": api.url, "api_key": "abc"})
        api.respond = lambda request: (404, status)

        with pytest.raises(client.ApiError) as refusal:
            cluster.create(kinds.POD, {"metadata": {"name": "load", "namespace": "gpus"}})

    assert refusal.value.is_namespace_missing == is_missing
