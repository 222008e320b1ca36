"""The wire protocol. Every message is declared once, with its limits.

`messages` has what flows by itself, `requests` what a client may ask, `results` the answers,
`snapshot` the packed arena, and `codec` turns them all into bytes and back.
"""
