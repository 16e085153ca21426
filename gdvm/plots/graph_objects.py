"""Plotly's `graph_objects`, safe to use while other pages run on other threads.

Plotly looks for pandas in `sys.modules`, and fails if another thread has imported half of it, as
Streamlit does for its first table. Importing pandas here waits until it is whole.
"""

import pandas  # noqa: F401
import plotly.graph_objects as go

__all__ = ["go"]
