from ineq_core.cli import main

main()
