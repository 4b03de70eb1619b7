"""The fields that several pages' forms have."""

from typing import Annotated

from fastapi import Form

Text = Annotated[str, Form()]
Number = Annotated[int, Form()]
Comment = Annotated[str, Form(max_length=4_000)]
