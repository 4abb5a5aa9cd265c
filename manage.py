#!/usr/bin/env python
"""Runs the same commands as the `solopup` script."""

from solopup_site.cli import main

if __name__ == "__main__":
    main()
