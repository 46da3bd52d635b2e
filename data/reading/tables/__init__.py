"""Games in rows and columns: in a CSV file, a workbook or a web page, as a list or as a crosstable."""
