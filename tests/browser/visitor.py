"""A tab with no browser: it speaks to the server as Streamlit's front end does, and draws nothing."""

from contextlib import contextmanager

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect


class Visitor:
    def __init__(self, stream):
        self.stream, self.elements, self.pages, self.typed = stream, [], [], {}

    def run(self, page="", query="", numbers=None):
        """Runs a page, with numbers typed into the boxes that have these keys, and waits until it has finished."""
        request = BackMsg()
        request.rerun_script.page_name, request.rerun_script.query_string = page, query
        self.typed |= {box.id: box.value for box in self.all("number_input") if box.set_value}
        for key, value in (numbers or {}).items():
            [box] = [box for box in self.all("number_input") if box.id.endswith(f"-{key}")]
            self.typed[box.id] = value
        for box, value in self.typed.items():  # A browser sends every box, changed or not.
            request.rerun_script.widget_states.widgets.add(id=box, double_value=value)
        self.stream.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(self.stream.recv(timeout=300))
            if message.HasField("new_session"):
                self.elements = []
            elif message.HasField("navigation"):
                self.pages = [each.page_name for each in message.navigation.app_pages]
            elif message.delta.HasField("new_element"):
                self.elements.append(message.delta.new_element)
            elif message.HasField("script_finished") and message.script_finished != message.FINISHED_EARLY_FOR_RERUN:
                return self

    def all(self, kind):
        return [getattr(element, kind) for element in self.elements if element.HasField(kind)]


@contextmanager
def visit(url):
    with connect(f"ws{url.removeprefix('http')}_stcore/stream", proxy=None, max_size=None, open_timeout=60) as stream:
        yield Visitor(stream)
