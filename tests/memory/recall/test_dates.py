from datetime import date

import pytest

from memory.recall.dates import find_periods


@pytest.mark.parametrize(
    ("query", "period"),
    [
        ("on 7 may, 2023", "2023-05-07 2023-05-07"),
        ("on oct 3rd", "2026-10-03 2026-10-03"),
        ("in february 2024", "2024-02-01 2024-02-29"),
        ("during 2025", "2025-01-01 2025-12-31"),
        ("在2025年3月5日说的", "2025-03-05 2025-03-05"),
        ("十一月的决定", "2026-11-01 2026-11-30"),
        ("what did i say last week", "2026-01-05 2026-01-11"),
        ("上个月", "2025-12-01 2025-12-31"),
        ("昨天", "2026-01-13 2026-01-13"),
        ("may i deploy", ""),
        ("port 2025", ""),
        ("2026-02-30", ""),
    ],
)
def test_the_period_that_a_query_names(query, period):
    found = find_periods(query, today=date(2026, 1, 14), years=range(2026, 2027))
    assert " ".join(str(day) for days in found for day in days) == period
