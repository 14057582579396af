def total(cents: list[int], tax_percent: int) -> int:
    """The sum with tax, in whole cents. Half a cent rounds up."""
    return (sum(cents) * (100 + tax_percent) + 50) // 100
