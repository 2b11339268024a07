from pykitchen.cli import main

main()
