from tabhand_host.cli.main import main

main()
