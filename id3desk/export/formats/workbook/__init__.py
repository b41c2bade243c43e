"""Excel workbook export that predicts with formulas."""
