"""The page classifier that `scrapy train` makes."""
