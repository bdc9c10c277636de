from verletcli.cli import main

main()
