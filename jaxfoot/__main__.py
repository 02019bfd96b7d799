from jaxfoot.cli import main

main()
