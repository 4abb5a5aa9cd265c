from solopup_site.cli import main

main()
