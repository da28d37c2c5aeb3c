"""What every layer shares: errors, reasons, typed settings, URLs, records and words."""
