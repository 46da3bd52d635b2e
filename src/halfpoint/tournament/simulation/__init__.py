"""Playing games out, many tournaments at once, and counting how they end."""
