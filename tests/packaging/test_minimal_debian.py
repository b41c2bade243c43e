"""The .deb in the fresh debootstrap root that ID3DESK_DEBIAN names. See docs/releasing.md."""

import os
import shutil
from pathlib import Path

import pytest

from tests.packaging.desktop_driver import NOBODY_UID, start_desktop, start_process
from tests.packaging.installers import find_artifact, run_checked

pytestmark = [
    pytest.mark.built,
    pytest.mark.skipif("ID3DESK_DEBIAN" not in os.environ, reason="requires a debootstrap root"),
]
MINIMAL_ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "DEBIAN_FRONTEND": "noninteractive"}


def test_deb_runs_with_declared_dependencies_and_purges_cleanly(tmp_path):
    root = Path(os.environ["ID3DESK_DEBIAN"])
    chroot_prefix = "unshare", "--pid", "--kill-child", f"--root={root}", "--mount-proc"
    shutil.copy(find_artifact("*.deb"), root / "tmp/package.deb")
    run_checked(*chroot_prefix, "apt-get", "update", env=MINIMAL_ENVIRONMENT)
    run_checked(
        *chroot_prefix,
        "apt-get",
        "install",
        "-y",
        "--no-install-recommends",
        "/tmp/package.deb",
        env=MINIMAL_ENVIRONMENT,
    )
    assert not list(root.glob("usr/bin/python*"))

    (home_directory := root / "tmp/home").mkdir()
    os.chown(home_directory, NOBODY_UID, NOBODY_UID)
    sample_path = "/opt/id3desk/_internal/id3desk/resources/samples/Play tennis.csv"
    app_command = (
        *chroot_prefix,
        f"--setuid={NOBODY_UID}",
        f"--setgid={NOBODY_UID}",
        "id3desk",
        sample_path,
    )
    with start_desktop(tmp_path) as desktop:
        with start_process(
            *app_command, env={**MINIMAL_ENVIRONMENT, **desktop.environment, "HOME": "/tmp/home"}
        ) as app:
            desktop.wait_for_title("Play tennis — ID3 Desk")
            desktop.wait_for_text("Why ask about Outlook?")
            desktop.press_keys("ctrl+q")
            desktop.wait_until("the app to exit", lambda: app.poll() is not None)
        assert app.returncode == 0
    shutil.rmtree(home_directory)

    run_checked(*chroot_prefix, "apt-get", "purge", "-y", "id3desk", env=MINIMAL_ENVIRONMENT)
    assert list(root.rglob("*id3desk*")) == []
