"""Drive an app on a virtual X display by keyboard, and inspect it through AT-SPI."""

import os
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from jeepney import DBusAddress, DBusErrorResponse, Properties, new_method_call
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

SCREEN_WIDTH, SCREEN_HEIGHT = 1440, 900
TIMEOUT_SECONDS = 120
ACCESSIBLE_INTERFACE = "org.a11y.atspi.Accessible"
ROOT_OBJECT_PATH = "/org/a11y/atspi/accessible/root"
STATE_FOCUSED, STATE_SHOWING = 1 << 12, 1 << 25
NOBODY_UID = 65534  # An unprivileged user that every Debian system has.
MAX_CHILD_COUNT = 60  # Controls with more children, such as tables, are not traversed.
MAX_FOCUS_STEPS = 60
# The app may run as a different user than the test, so this private bus admits every user.
BUS_CONFIG_TEMPLATE = """<busconfig><listen>unix:abstract={socket}</listen><auth>EXTERNAL</auth>
<policy context="default"><allow user="*"/><allow own="*"/>
<allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"""


@contextmanager
def start_process(*command, **options):
    """Yield the running process, and terminate it on exit."""
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()


@contextmanager
def start_xvfb(*options):
    """Yield the value for DISPLAY."""
    geometry = f"{SCREEN_WIDTH}x{SCREEN_HEIGHT}x24"
    command = "Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", geometry
    with start_process(*command, *options, stdout=subprocess.PIPE, text=True) as server:
        yield f":{int(server.stdout.readline())}"


@contextmanager
def start_desktop(state_directory):
    """Yield a driver for a new display with a window manager and an accessibility bus."""
    config_path = state_directory / "bus.conf"
    config_path.write_text(BUS_CONFIG_TEMPLATE.format(socket=state_directory / "bus"))
    with ExitStack() as stack:
        display = stack.enter_context(start_xvfb())
        environment = {"DISPLAY": display, "PATH": os.environ["PATH"], "HOME": str(state_directory)}
        openbox_command = "openbox", "--startup", "echo ready"
        window_manager = stack.enter_context(
            start_process(*openbox_command, env=environment, stdout=subprocess.PIPE)
        )
        window_manager.stdout.readline()
        bus_command = "dbus-daemon", f"--config-file={config_path}", "--print-address"
        bus = stack.enter_context(start_process(*bus_command, stdout=subprocess.PIPE, text=True))
        bus_address = bus.stdout.readline().strip()
        connection = stack.enter_context(open_dbus_connection(bus_address))
        yield DesktopDriver(display, bus_address, connection)


@dataclass(frozen=True)
class Control:
    bus_name: str
    object_path: str
    role: str
    name: str
    state_flags: int


class DesktopDriver:
    def __init__(self, display, bus_address, connection):
        self._connection = connection
        self.environment = {
            "DISPLAY": display,
            "LANG": "C.UTF-8",
            "AT_SPI_BUS_ADDRESS": bus_address,
            "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1",
        }

    def run_x_client(self, *command):
        environment = {**os.environ, **self.environment, "LC_ALL": "C.UTF-8"}
        return subprocess.run(
            command, env=environment, capture_output=True, timeout=TIMEOUT_SECONDS
        ).stdout

    def press_keys(self, *keys):
        self.run_x_client("xdotool", "key", *keys)

    def type_text(self, text):
        self.run_x_client("xdotool", "type", "--", text)

    def submit_text(self, text):
        """Paste `text` and press Return. Typing non-ASCII remaps keys, which races with the app."""
        command = "xclip", "-selection", "clipboard"
        subprocess.run(
            command, input=text.encode(), env={**os.environ, **self.environment}, check=True
        )
        self.wait_until(
            "the clipboard", lambda: self.run_x_client(*command, "-out").decode() == text
        )
        self.press_keys("ctrl+v", "Return")

    def get_window_title(self):
        return self.run_x_client("xdotool", "getactivewindow", "getwindowname").decode().strip()

    def capture_pixels(self, control=None):
        """Return the RGB bytes of the control's rectangle, or of the whole screen."""
        crop_options = []
        if control:
            address = DBusAddress(control.object_path, control.bus_name, "org.a11y.atspi.Component")
            [(x, y, width, height)] = self._call(new_method_call(address, "GetExtents", "u", (0,)))
            crop_options = ["-crop", f"{width}x{height}+{x}+{y}"]
        options = "-silent", "-window", "root", *crop_options, "-depth", "8"
        return self.run_x_client("import", *options, "rgb:-")

    def save_screenshot(self, path):
        self.run_x_client("import", "-silent", "-window", "root", path)

    def list_controls(self):
        """Return the visible controls in reading order."""
        [bus_names] = self._call(message_bus.ListNames())
        for bus_name in set(bus_names) - {self._connection.unique_name, "org.freedesktop.DBus"}:
            if controls := self._list_descendants(bus_name, ROOT_OBJECT_PATH):
                return controls
        return []

    def has_text(self, text):
        return any(text in control.name for control in self.list_controls())

    def find_control(self, name, *roles):
        for control in self.list_controls():
            if control.name == name and (not roles or control.role in roles):
                return control
        return None

    def list_menu_items(self):
        menus = [control for control in self.list_controls() if control.role == "popup menu"]
        controls = (
            self._list_descendants(menus[-1].bus_name, menus[-1].object_path) if menus else []
        )
        return [control.name for control in controls if control.role == "menu item"]

    def select_menu_item(self, name):
        """Trigger an item of the menu that is open or opening."""
        self.wait_until(f"the menu item {name!r}", lambda: name in self.list_menu_items())
        self.press_keys("Down")
        self.focus_control(name, "Down")
        self.press_keys("Return")

    def get_focused_control(self):
        controls = reversed(self.list_controls())
        return next((control for control in controls if control.state_flags & STATE_FOCUSED), None)

    def focus_control(self, name, key="Tab"):
        """Press `key` until the control called `name` has the focus."""
        for _ in range(MAX_FOCUS_STEPS):
            focused_control = self.wait_until("a focused control", self.get_focused_control)
            if focused_control.name == name:
                return
            self.press_keys(key)
            self.wait_until(
                "a focus change",
                lambda previous=focused_control: self.get_focused_control() not in (previous, None),
            )
        raise AssertionError(f"{key} did not reach {name!r} in {MAX_FOCUS_STEPS} steps")

    def wait_for_title(self, title):
        self.wait_until(f"the window title {title!r}", lambda: self.get_window_title() == title)

    def wait_for_text(self, text):
        self.wait_until(f"the text {text!r}", lambda: self.has_text(text))

    def wait_until(self, description, condition):
        """Poll `condition` and return its first truthy result."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (result := condition()):
            if time.monotonic() > deadline:
                names = [control.name for control in self.list_controls() if control.name]
                raise AssertionError(
                    f"Timed out waiting for {description}. "
                    f"Window: {self.get_window_title()!r}. Controls: {names}"
                )
            time.sleep(0.05)
        return result

    def _list_descendants(self, bus_name, object_path):
        try:
            return list(self._iterate_descendants(bus_name, object_path))
        except DBusErrorResponse:  # The app is starting, or its controls changed during traversal.
            return []

    def _iterate_descendants(self, bus_name, object_path):
        parent = DBusAddress(object_path, bus_name, ACCESSIBLE_INTERFACE)
        if self._call(Properties(parent).get("ChildCount"))[0][1] > MAX_CHILD_COUNT:
            return
        for _, child_path in self._call(new_method_call(parent, "GetChildren"))[0]:
            child = DBusAddress(child_path, bus_name, ACCESSIBLE_INTERFACE)
            state_flags = self._call(new_method_call(child, "GetState"))[0][0]
            if state_flags & STATE_SHOWING:
                [role] = self._call(new_method_call(child, "GetRoleName"))
                name = self._call(Properties(child).get("Name"))[0][1]
                yield Control(bus_name, child_path, role, name, state_flags)
                yield from self._iterate_descendants(bus_name, child_path)

    def _call(self, message):
        return unwrap_msg(self._connection.send_and_get_reply(message, timeout=TIMEOUT_SECONDS))
