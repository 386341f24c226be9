import gc
import logging
import os

import pytest
from hypothesis import HealthCheck, settings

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
    from PySide6.QtCore import QSettings, QStandardPaths

    from bayesdesk.gui.application import prepare

    QStandardPaths.setTestModeEnabled(True)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    folder = str(tmp_path_factory.mktemp("settings"))
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
    os.environ["BAYESDESK_DATA"] = str(tmp_path_factory.mktemp("data"))  # journals and the log
    prepare(qapp)
    return qapp


@pytest.fixture
def user(application, qtbot, caplog):
    """Someone at a fresh window. An error that the window swallows still fails the test."""
    from PySide6.QtCore import QEvent, QSettings

    from driver import User

    QSettings().clear()
    person = User()
    yield person
    person.leave()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    records = caplog.get_records("call")
    assert not [record for record in records if record.levelno >= logging.ERROR]
