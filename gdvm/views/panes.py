"""The link parameters of the panes beside the Lab's panels. See assets/web/live/panes.js."""

from gdvm.spec.setting import Setting

PANE_PARAMETERS = {
    "show": Setting(
        "curves",
        hint="What stands beside the panels.",
        choices={
            "curves": "Curves by epoch",
            "information": "Information plane",
        },
    ),
}
