from glide.traces.vood.writer import RegisterWriter

__all__ = ["RegisterWriter"]
