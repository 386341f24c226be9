import gc
import logging
import os

import pytest
from hypothesis import HealthCheck, settings

import bayesdesk  # noqa: F401  (it sets NumPy's threads, so it comes before any test's imports)

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def application(qapp, tmp_path_factory):
    from driver import start_application

    return start_application(tmp_path_factory.mktemp("application"))


@pytest.fixture
def user(application, qtbot, caplog):
    """Someone at a fresh window. An error that the window swallows still fails the test."""
    from driver import User
    from PySide6.QtCore import QEvent, QSettings

    QSettings().clear()
    person = User()
    yield person
    person.leave()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    records = caplog.get_records("call")
    assert not [record for record in records if record.levelno >= logging.ERROR]
