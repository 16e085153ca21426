"""Every selector into Streamlit's markup that the tests and benchmarks use.

The app's own are in assets/web/pages/streamlit.css.
"""

from playwright.sync_api import Locator, Page

ALERT = "[data-testid=stAlert]"
ERROR = "[data-testid=stAlertContentError]"
IDLE = "[data-testid=stApp][data-test-script-state=notRunning]"
MAIN = "[data-testid=stMain]"
SIDEBAR = "[data-testid=stSidebar]"
SIDEBAR_CONTENT = "[data-testid=stSidebarContent]"
TABLE = "[data-testid=stTable]"


def control(page: Page, key: str) -> Locator:
    """The widget or container with this key, as in "lab-beta"."""
    return page.locator(f".st-key-{key}")
