"""A comparison as one web page, which needs no server and fetches nothing."""

from glide.compare.report.page import Report

__all__ = ["Report"]
