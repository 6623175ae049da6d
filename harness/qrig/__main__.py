from qrig.cli import main

main()
