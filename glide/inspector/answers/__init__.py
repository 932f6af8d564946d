"""The answers to the page's questions. Each takes the inspection and a query, and returns what becomes JSON.

Bytes and arrays become base64. docs/reference/inspector.md lists the questions.
"""
