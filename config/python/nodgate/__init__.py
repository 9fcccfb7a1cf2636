"""Helpers of the built-in document skills. Every Python script that Nodgate runs can import them."""

from .charts import Chart
from .content import Bold

__all__ = ["Bold", "Chart"]
