"""What a crawl is about: topic files, the taxonomy and example pages."""
