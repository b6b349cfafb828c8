from tabhand_core.browser.extraction.tool import extract_tool
from tabhand_core.workspace.formats import Formats
from tabhand_host.documents import pdf_text
from tabhand_host.features.pages import build_browser
from tabhand_host.host import Host
from tabhand_host.tables.writing import table_bytes


def attach(host: Host) -> None:
    host.toolbox.add(extract_tool(host.service(build_browser), Formats(table_bytes, pdf_text)))
