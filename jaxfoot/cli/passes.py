"""`jaxfoot passes`."""

import typer

app = typer.Typer()
