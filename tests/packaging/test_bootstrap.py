import os
import subprocess
import sys

import pytest

import bootstrap

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="requires Linux system packages")
RUNNING_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"


@pytest.fixture
def recorded_commands(monkeypatch):
    """Record each command instead of running it."""
    commands = []

    def record_command(command, **_options):
        commands.append([str(argument) for argument in command])
        return subprocess.CompletedProcess(command, 0, stdout="")

    monkeypatch.setattr(subprocess, "run", record_command)
    return commands


@linux_only
def test_unloadable_library_is_reported_by_package_name(monkeypatch):
    library_packages = {"libc.so.6": "libc6", "libabsent.so": "absent"}
    monkeypatch.setattr(bootstrap, "QT_LIBRARY_PACKAGES", library_packages)
    missing_packages = bootstrap.find_missing_qt_packages()
    assert "absent" in missing_packages
    assert "libc6" not in missing_packages


@linux_only
@pytest.mark.parametrize(("user_id", "expected_program"), [(0, "env"), (1000, "sudo")])
def test_system_packages_are_announced_and_installed(
    monkeypatch, capsys, recorded_commands, user_id, expected_program
):
    monkeypatch.setattr(bootstrap.shutil, "which", lambda program: program)
    monkeypatch.setattr(os, "geteuid", lambda: user_id)
    bootstrap.install_system_packages(["libegl1"])
    assert "libegl1" in capsys.readouterr().err
    assert (recorded_commands[-1][0], recorded_commands[-1][-1]) == (expected_program, "libegl1")


@linux_only
def test_system_packages_are_only_listed_without_apt(monkeypatch, capsys, recorded_commands):
    monkeypatch.setattr(bootstrap.shutil, "which", lambda program: None)
    bootstrap.install_system_packages(["libegl1"])
    assert "libegl1" in capsys.readouterr().err
    assert recorded_commands == []


def test_environment_is_reinstalled_only_if_pins_change(monkeypatch, tmp_path, recorded_commands):
    def count_pip_runs():
        return sum("pip" in command for command in recorded_commands)

    monkeypatch.setattr(bootstrap, "PINS_PATH", pins_path := tmp_path / "pins.txt")
    pins_path.write_text("numpy==1")
    python = bootstrap.prepare_environment(tmp_path, "test")
    python.parent.mkdir()
    python.touch()
    bootstrap.prepare_environment(tmp_path, "test")
    assert count_pip_runs() == 1
    pins_path.write_text("numpy==2")
    bootstrap.prepare_environment(tmp_path, "test")
    assert count_pip_runs() == 2


def test_python_version_is_empty_for_missing_or_failing_interpreter():
    assert bootstrap.get_python_version([sys.executable]) == RUNNING_VERSION
    assert bootstrap.get_python_version(["absent-python"]) == ""
    assert bootstrap.get_python_version([sys.executable, "-c", "print(3); exit(127)"]) == ""


@pytest.mark.parametrize("installed_command", [["python3.0"], ["py", "-3.0"]])
def test_pinned_python_is_preferred_to_running_python(monkeypatch, installed_command):
    monkeypatch.setattr(bootstrap, "PYTHON_VERSION", "3.0")
    monkeypatch.setattr(
        bootstrap, "get_python_version", lambda command: "3.0" * (command == installed_command)
    )
    assert bootstrap.find_interpreter() == installed_command


def test_older_python_exits_with_required_version(monkeypatch):
    monkeypatch.setattr(bootstrap, "PYTHON_VERSION", "3.99")
    with pytest.raises(SystemExit, match=r"Install Python 3\.99"):
        bootstrap.find_interpreter()


def test_failed_install_on_newer_python_names_both_remedies(monkeypatch, tmp_path):
    def fail_pip(command, **_options):
        return subprocess.CompletedProcess(command, int("pip" in command), stdout=RUNNING_VERSION)

    monkeypatch.setattr(bootstrap, "PYTHON_VERSION", "3.0")
    monkeypatch.setattr(subprocess, "run", fail_pip)
    with pytest.raises(SystemExit, match=r"- Python 3\.0.*\n- A C compiler"):
        bootstrap.prepare_environment(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_run_command_exits_with_status_of_failed_command():
    with pytest.raises(SystemExit) as exception_info:
        bootstrap.run_command(sys.executable, "-c", "raise SystemExit(3)")
    assert exception_info.value.code == 3


def test_unknown_command_prints_usage():
    with pytest.raises(SystemExit, match="start the app"):
        bootstrap.main(["start"])
