import click


@click.command(hidden=True)
def command() -> None:
    """Be the native host. The launcher falls back on this when an upgrade has moved Tabhand's Python."""
    from tabhand_host.__main__ import main

    main()
