from casemt.cli.main import main

main()
