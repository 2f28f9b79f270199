import pytest

from tests.integration.admin import Admin


@pytest.fixture
def admin(user):
    with Admin(user) as admin:
        yield admin
