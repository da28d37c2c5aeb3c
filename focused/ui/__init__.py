"""The web application behind `scrapy ui`: search pages, accounts and the dashboard."""
