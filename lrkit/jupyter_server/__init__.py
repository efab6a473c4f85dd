"""A Jupyter Server extension that adapts JupyterLab to live figures.

Installing lrkit copies `lrkit.json` to Jupyter's configuration directory, which enables it.
"""

from collections.abc import Callable
from typing import Any

type PageConfig = dict[str, Any]
type PageConfigHook = Callable[[Any, PageConfig], PageConfig]

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
OUTPUT_METADATA_KEY = "lrkit"


def remove_widget_references(model: dict[str, Any], **hook_arguments: Any) -> None:
    """Delete the widget reference from each output that has `OUTPUT_METADATA_KEY` in its metadata.

    JupyterLab prefers a saved widget reference to the image beside it, and shows "model not
    found" once the kernel has stopped.

    Parameters
    ----------
    model : dict
        The contents model that the server is about to write, modified in place. The notebook in
        the browser is a separate copy, so its widgets keep working.
    """
    if model.get("type") != "notebook":
        return
    for cell in (model.get("content") or {}).get("cells", []):
        for output in cell.get("outputs", []):
            if OUTPUT_METADATA_KEY in output.get("metadata", {}):
                output["data"].pop(WIDGET_MIME_TYPE, None)


def make_page_config_hook(previous_hook: PageConfigHook | None) -> PageConfigHook:
    """Return a hook that calls `previous_hook`, and makes the busy indicator ignore widgets.

    JupyterLab otherwise renders its toolbar, status bar and tab icon twice for each frame of a
    drag. The server's setting of the same name is left alone: it decides which kernels are culled.
    """

    def untrack_widget_messages(handler: Any, page_config: PageConfig) -> PageConfig:
        if previous_hook:
            page_config = previous_hook(handler, page_config)
        message_types = page_config.get("untracked_message_types", [])
        return page_config | {"untracked_message_types": [*message_types, "comm_msg"]}

    return untrack_widget_messages


class NoDelayMixin:
    """Sets TCP_NODELAY on a kernel's websocket connection.

    A reply is several small messages. With Nagle's algorithm, the second waits for the browser's
    delayed acknowledgement of the first, which adds 40 ms to each frame.
    """

    websocket_handler: Any

    def connect(self) -> Any:
        """Set the option on the open websocket, and connect to the kernel."""
        self.websocket_handler.set_nodelay(True)
        return super().connect()  # type: ignore[misc]


# Jupyter Server looks up the next two functions by name.
def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(remove_widget_references)
    settings = server.web_app.settings
    settings["page_config_hook"] = make_page_config_hook(settings.get("page_config_hook"))
    bases = NoDelayMixin, settings["kernel_websocket_connection_class"]
    settings["kernel_websocket_connection_class"] = type("NoDelayConnection", bases, {})
